// SQL functions that install, use, remove and list triggers.
#include "extension/api/arguments.hpp"

#include "extension/triggers/backfill.hpp"
#include "extension/triggers/install.hpp"
#include "extension/triggers/refresh.hpp"
#include "extension/triggers/status.hpp"

namespace connotation::api {
namespace {

Oid get_relation_argument(const pg::FunctionArgs& args) {
  return pg::require_argument(args.get_oid(0), "relation");
}

// Returns an empty string for NULL, as TriggerArguments does for a setting that is not used.
std::string get_optional_text(const pg::FunctionArgs& args, int index, const char* name) {
  const std::optional<std::string_view> text = args.get_text(index);
  if (text && text->empty()) {
    throw Error(ErrorCode::invalid_argument,
                "argument \"" + std::string(name) + "\" must not be empty",
                "Pass NULL to omit it.");
  }
  return std::string(text.value_or(""));
}

// connotation_auto_label and connotation_auto_train share their first four arguments, and have
// body_expression at `expression_index` with model_column after it.
storage::TriggerArguments get_common_arguments(const pg::FunctionArgs& args, int expression_index,
                                               AccessLevel level) {
  storage::TriggerArguments arguments{
      .body_column = get_optional_text(args, 1, "body_column"),
      .label_column = std::string(pg::require_argument(args.get_text(2), "label_column")),
      .model = {},
      .body_expression = get_optional_text(args, expression_index, "body_expression"),
      .model_column = get_optional_text(args, expression_index + 1, "model_column")};
  if (arguments.body_column.empty() == arguments.body_expression.empty()) {
    throw Error(
        arguments.body_column.empty() ? ErrorCode::null_argument : ErrorCode::invalid_argument,
        "exactly one of body_column and body_expression must be given");
  }
  if (arguments.model_column.empty()) {
    arguments.model = open_model_argument(args, 3, level).name();
  } else if (args.get_text(3).value_or(storage::kDefaultModelName) != storage::kDefaultModelName) {
    throw Error(ErrorCode::invalid_argument, "model and model_column cannot both be given");
  }
  return arguments;
}

bool may_inspect(const storage::TriggerArguments& arguments) {
  if (arguments.model_column.empty()) {
    return access::has_access(GetUserId(), arguments.model, AccessLevel::inspect);
  }
  const Oid installer = arguments.find_installer();
  return access::has_access(GetUserId(), std::nullopt, AccessLevel::inspect) ||
         (OidIsValid(installer) && access::inherits_grant(GetUserId(), installer));
}

std::vector<storage::InstalledTrigger> list_visible_installations() {
  std::vector<storage::InstalledTrigger> installations = triggers::list_installations();
  std::erase_if(installations, [](const auto& trigger) { return !may_inspect(trigger.arguments); });
  return installations;
}

pg::Value make_optional_text(const std::string& text) {
  return text.empty() ? pg::Value() : pg::Value(text);
}

// Adds the columns of connotation_trigger_list, followed by `details`.
template <typename... Details>
void add_trigger_row(pg::ResultSet& rows, const storage::InstalledTrigger& trigger,
                     const Details&... details) {
  const storage::TriggerArguments& arguments = trigger.arguments;
  rows.add({pg::Value::from_datum(ObjectIdGetDatum(trigger.relation)),
            trigger.type == storage::TriggerType::label ? "label" : "train",
            make_optional_text(arguments.body_column), arguments.label_column,
            make_optional_text(arguments.model), arguments.threshold,
            make_optional_text(arguments.probability_column), details...});
}

}  // namespace

SQL_FUNCTION(connotation_auto_label_0_2) {
  storage::TriggerArguments arguments = get_common_arguments(args, 7, AccessLevel::classify);
  arguments.threshold = get_threshold_argument(args, 4);
  arguments.probability_column = get_optional_text(args, 5, "probability_column");
  arguments.overwrite = pg::require_argument(args.get_bool(6), "overwrite");
  triggers::install_auto_label(get_relation_argument(args), arguments);
  return pg::return_void();
}

SQL_FUNCTION(connotation_auto_train_0_2) {
  const storage::TriggerArguments arguments = get_common_arguments(args, 4, AccessLevel::train);
  return triggers::install_auto_train(get_relation_argument(args), arguments);
}

SQL_FUNCTION(connotation_backfill) {
  const triggers::BackfillOptions options{
      .relation = get_relation_argument(args),
      .label_column = std::string(pg::require_argument(args.get_text(1), "label_column")),
      .batch_size = pg::require_argument(args.get_int4(2), "batch_size"),
      .relabel = pg::require_argument(args.get_bool(3), "relabel")};
  if (options.batch_size < 1) {
    throw Error(ErrorCode::invalid_argument,
                "batch_size must be at least 1, not " + std::to_string(options.batch_size));
  }
  pg::call([&] {
    if (Node* const context = args.info()->context; context == nullptr ||
                                                    !IsA(context, CallContext) ||
                                                    castNode(CallContext, context)->atomic) {
      ereport(ERROR, errcode(ERRCODE_ACTIVE_SQL_TRANSACTION),
              errmsg("connotation_backfill cannot run inside a transaction block"),
              errhint("It commits each batch. Call it on its own, in autocommit mode."));
    }
  });
  triggers::backfill_labels(options);
  return pg::return_void();
}

SQL_FUNCTION(connotation_detach_0_2) {
  triggers::remove_triggers(get_relation_argument(args), args.get_text(1));
  return pg::return_void();
}

SQL_FUNCTION(connotation_refresh) {
  return triggers::refresh_model(open_model_argument(args, 0, AccessLevel::manage));
}

SQL_FUNCTION(connotation_trigger_list_0_2) {
  const std::vector<storage::InstalledTrigger> installations = list_visible_installations();
  pg::ResultSet rows(args);
  for (const storage::InstalledTrigger& trigger : installations) {
    add_trigger_row(rows, trigger);
  }
  return pg::return_void();
}

SQL_FUNCTION(connotation_trigger_details) {
  const std::vector<storage::InstalledTrigger> installations = list_visible_installations();
  pg::ResultSet rows(args);
  for (const storage::InstalledTrigger& trigger : installations) {
    const storage::TriggerArguments& arguments = trigger.arguments;
    add_trigger_row(rows, trigger, make_optional_text(arguments.body_expression),
                    make_optional_text(arguments.model_column), arguments.overwrite,
                    pg::Value::from_datum(ObjectIdGetDatum(trigger.id)));
  }
  return pg::return_void();
}

SQL_FUNCTION(connotation_trigger_status) {
  const auto trigger =
      storage::find_installed_trigger(pg::require_argument(args.get_oid(0), "trigger_id"));
  if (!trigger || trigger->is_clone || !may_inspect(trigger->arguments)) {
    return std::nullopt;
  }
  return pg::Value(triggers::compute_status(*trigger));
}

}  // namespace connotation::api
