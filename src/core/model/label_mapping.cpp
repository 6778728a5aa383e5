#include "core/model/label_mapping.hpp"

#include "core/common/error.hpp"
#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"

namespace connotation {
namespace {

// Returns the name that each label gets, which is empty if it is dropped.
std::vector<std::string> list_new_names(const LabelSet& labels,
                                        std::span<const LabelRename> renames,
                                        std::span<const std::string> dropped_names) {
  std::vector<std::string> new_names = labels.names();
  std::vector<bool> is_assigned(labels.size());
  const auto assign_name = [&](LabelId label, std::string_view name) {
    if (is_assigned[label] && new_names[label] != name) {
      throw Error(ErrorCode::invalid_argument,
                  "label " + quote_value(labels.names()[label]) + " is changed more than once",
                  "List each label once, in either rename_labels or drop_labels.");
    }
    is_assigned[label] = true;
    new_names[label] = name;
  };
  for (const auto& [old_name, new_name] : renames) {
    const std::optional<LabelId> label = labels.parse_existing(old_name);
    if (!label || normalize_name(new_name).empty()) {
      throw Error(ErrorCode::invalid_argument,
                  "cannot rename label " + quote_value(old_name) + " to " + quote_value(new_name),
                  "A label cannot be blank or null. To remove one, use drop_labels.");
    }
    assign_name(*label, trim(new_name));
  }
  for (const std::string& name : dropped_names) {
    if (const std::optional<LabelId> label = labels.parse_existing(name)) {
      assign_name(*label, "");
    }
  }
  return new_names;
}

}  // namespace

LabelMapping::LabelMapping(const LabelSet& old_labels, std::span<const LabelRename> renames,
                           std::span<const std::string> dropped_names) {
  const std::vector<std::string> new_names = list_new_names(old_labels, renames, dropped_names);
  for (LabelId label = 0; label < new_names.size(); ++label) {
    is_changed_.push_back(new_names[label] != old_labels.names()[label]);
  }
  assign_ids(new_names);
  carry_sentiment_roles(old_labels);
}

bool LabelMapping::is_absorbed(LabelId label) const {
  for (LabelId other = 0; other < new_ids_.size(); ++other) {
    if (other != label && !is_changed_[other] && new_ids_[other] == new_ids_[label]) {
      return true;
    }
  }
  return false;
}

// A merged label takes the spelling and the position of its unchanged member, or else of its first.
void LabelMapping::assign_ids(std::span<const std::string> new_names) {
  LabelSet groups = LabelSet::make_empty();
  LabelIdMap group_ids(new_names.size());
  std::vector<bool> starts_group(new_names.size());
  for (const bool is_changed : {false, true}) {
    for (LabelId label = 0; label < new_names.size(); ++label) {
      if (is_changed_[label] == is_changed && !new_names[label].empty()) {
        const std::size_t group_count = groups.size();
        if (!is_changed || !groups.find(new_names[label])) {
          groups.append(new_names.subspan(label, 1));
        }
        starts_group[label] = groups.size() > group_count;
        group_ids[label] = groups.find(new_names[label]);
      }
    }
  }
  if (groups.size() < 2) {
    throw Error(ErrorCode::invalid_argument, "a model needs at least two labels",
                "Add a label first, or remove the model with connotation_drop.",
                groups.size() == 0 ? "No label would remain."
                                   : "Only " + quote_value(groups.names()[0]) + " would remain.");
  }

  std::vector<std::string> ordered_names;
  for (LabelId label = 0; label < new_names.size(); ++label) {
    if (starts_group[label]) {
      ordered_names.push_back(new_names[label]);
    }
  }
  new_labels_ = LabelSet::from_stored(ordered_names);
  for (const std::optional<LabelId>& group : group_ids) {
    new_ids_.push_back(group ? new_labels_.find(groups.names()[*group]) : std::nullopt);
  }
}

// Predictions depend on which labels are positive, negative and neutral, so a role follows its
// label to a name that does not imply it. A role that came from a spelling goes instead to a label
// that now has such a spelling, and ends if its label is absorbed.
void LabelMapping::carry_sentiment_roles(const LabelSet& old_labels) {
  const std::optional<PolarLabels> old_poles = old_labels.find_poles();
  if (!old_poles) {
    return;
  }
  const auto follow_role = [&](std::optional<LabelId> label, bool is_named) {
    return label && (is_named || !is_absorbed(*label)) ? new_ids_[*label] : std::nullopt;
  };
  if (const bool is_named = old_labels.named_poles().has_value();
      is_named || !new_labels_.find_poles()) {
    const std::optional<LabelId> positive = follow_role(old_poles->positive, is_named);
    const std::optional<LabelId> negative = follow_role(old_poles->negative, is_named);
    if (positive && negative && positive != negative) {
      new_labels_.set_named_poles({*positive, *negative});
    }
  }
  if (const std::optional<LabelId> neutral = follow_role(old_labels.neutral(), false);
      neutral && new_labels_.find_poles() && !new_labels_.neutral() &&
      neutral != new_labels_.positive() && neutral != new_labels_.negative()) {
    new_labels_.set_named_neutral(*neutral);
  }
}

}  // namespace connotation
