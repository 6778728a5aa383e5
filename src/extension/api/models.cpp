// SQL functions that create, change and drop models.
#include <cstdlib>

#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"
#include "extension/api/arguments.hpp"
#include "extension/operations/lifecycle.hpp"
#include "extension/operations/maintenance.hpp"
#include "extension/pg/jsonb.hpp"
#include "extension/triggers/model_rename.hpp"

namespace connotation::api {
namespace {

std::optional<PreprocessSteps> get_preprocess_argument(const pg::FunctionArgs& args, int index) {
  std::optional<std::vector<std::string>> names = args.get_text_array(index);
  if (!names) {
    return std::nullopt;
  }
  std::erase_if(*names, [](const std::string& name) { return trim(name).empty(); });
  return PreprocessSteps::parse(*names);
}

// Reads positive_label at `index` and negative_label after it.
void apply_pole_arguments(const pg::FunctionArgs& args, int index, LabelSet& labels) {
  const std::optional<LabelId> positive = labels.parse(args.get_text(index).value_or(""));
  const std::optional<LabelId> negative = labels.parse(args.get_text(index + 1).value_or(""));
  if (positive.has_value() != negative.has_value()) {
    throw Error(ErrorCode::invalid_argument,
                "positive_label and negative_label must be given together");
  }
  if (positive && negative) {
    labels.set_named_poles({*positive, *negative});
  }
}

operations::ExistencePolicy get_policy_argument(const pg::FunctionArgs& args, int index,
                                                std::string_view name) {
  return pg::require_argument(args.get_bool(index), name) ? operations::ExistencePolicy::skip
                                                          : operations::ExistencePolicy::fail;
}

std::vector<pg::JsonMember> parse_label_object(Datum jsonb, const std::string& name,
                                               const std::string& example) {
  std::optional<std::vector<pg::JsonMember>> members = pg::get_json_members(jsonb);
  if (!members) {
    throw Error(ErrorCode::invalid_argument,
                name + " must be a JSON object with one value for each label",
                "Write, for example, " + name + " => '" + example + "'.");
  }
  return *std::move(members);
}

std::vector<LabelRename> get_renames_argument(const pg::FunctionArgs& args, int index) {
  std::vector<LabelRename> renames;
  if (const std::optional<Datum> jsonb = args.get_datum(index)) {
    for (const auto& [key, value] :
         parse_label_object(*jsonb, "rename_labels", R"({"old": "new"})")) {
      renames.push_back({key, value.value_or("")});
    }
  }
  return renames;
}

double parse_label_threshold(const std::string& label, const std::string& text) {
  char* end = nullptr;
  const double threshold = std::strtod(text.c_str(), &end);
  if (end == text.c_str() || !trim(end).empty()) {
    throw Error(ErrorCode::invalid_argument, "threshold " + quote_value(text) + " of label " +
                                                 quote_value(label) + " is not a number");
  }
  return check_threshold(threshold);
}

// A label whose value is null gets no threshold.
std::optional<std::vector<operations::NamedThreshold>> get_label_thresholds_argument(
    const pg::FunctionArgs& args, int index) {
  const std::optional<Datum> jsonb = args.get_datum(index);
  if (!jsonb) {
    return std::nullopt;
  }
  std::vector<operations::NamedThreshold> thresholds;
  for (const auto& [key, value] :
       parse_label_object(*jsonb, "label_thresholds", R"({"flag": 0.2})")) {
    if (value) {
      thresholds.push_back({key, parse_label_threshold(key, *value)});
    }
  }
  return thresholds;
}

}  // namespace

SQL_FUNCTION(connotation_create_0_2) {
  const operations::Model model = open_model_argument(args, 0, AccessLevel::manage);
  const bool multi_label = pg::require_argument(args.get_bool(10), "multi_label");
  Settings settings{
      &find_method(pg::require_argument(args.get_text(2), "method")),
      make_language_config(args.get_text(3).value_or(""), args.get_text_array(5),
                           args.get_text_array(6)),
      LabelSet(pg::require_argument(args.get_text_array(1), "labels")).remove_aliases(),
      get_threshold_argument(args, 4).value_or(multi_label ? kDefaultMultiLabelThreshold
                                                           : Settings().threshold)};
  settings.multi_label = multi_label;
  settings.preprocess = get_preprocess_argument(args, 7).value_or(settings.preprocess);
  apply_pole_arguments(args, 8, settings.labels);
  operations::create_model(model, settings, get_policy_argument(args, 11, "if_not_exists"));
  return pg::return_void();
}

SQL_FUNCTION(connotation_alter_0_2) {
  operations::Model model = open_model_argument(args, 0, AccessLevel::manage);
  const operations::SettingsChanges changes{
      .renamed_labels = get_renames_argument(args, 5),
      .dropped_labels = args.get_text_array(6).value_or(std::vector<std::string>()),
      .added_labels = args.get_text_array(2).value_or(std::vector<std::string>()),
      .threshold = get_threshold_argument(args, 1),
      .label_thresholds = get_label_thresholds_argument(args, 4),
      .preprocess = get_preprocess_argument(args, 3)};
  // The rename comes first, because it must lock the triggers' tables before the model.
  if (const std::string_view name = args.get_text(7).value_or(model.name()); name != model.name()) {
    const operations::Model target = operations::open_model(name, AccessLevel::manage);
    triggers::rename_model_with_triggers(model, target);
    model = target;
  }
  operations::alter_model(model, changes);
  return pg::return_void();
}

SQL_FUNCTION(connotation_reset_0_2) {
  operations::reset_model(open_model_argument(args, 0, AccessLevel::manage));
  return pg::return_void();
}

SQL_FUNCTION(connotation_drop_0_2) {
  const operations::Model model = open_model_argument(args, 0, AccessLevel::manage);
  operations::drop_model(model, get_policy_argument(args, 1, "if_exists"));
  return pg::return_void();
}

SQL_FUNCTION(connotation_prune_0_2) {
  const operations::Model model = open_model_argument(args, 0, AccessLevel::manage);
  const std::int32_t min_count = pg::require_argument(args.get_int4(1), "min_count");
  if (min_count < 1) {
    throw Error(ErrorCode::invalid_argument,
                "min_count must be at least 1, not " + std::to_string(min_count),
                "Tokens that were counted fewer times than min_count are dropped.");
  }
  return operations::prune_model(model, min_count);
}

SQL_FUNCTION(connotation_compact_0_2) {
  operations::compact_model(open_model_argument(args, 0, AccessLevel::manage));
  return pg::return_void();
}

}  // namespace connotation::api
