// The result of renaming, merging and dropping labels.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/label_set.hpp"

namespace connotation {

struct LabelRename {
  std::string old_name;
  std::string new_name;
};

// The new id of each old LabelId, or std::nullopt if the label is dropped. Merged labels share one.
using LabelIdMap = std::vector<std::optional<LabelId>>;

class LabelMapping {
 public:
  // All changes apply at once, so two labels can swap names. Labels that end up with the same name,
  // as LabelSet::find() compares them, are merged. Throws if a label is unknown or is changed
  // twice, or if fewer than two remain.
  LabelMapping(const LabelSet& old_labels, std::span<const LabelRename> renames,
               std::span<const std::string> dropped_names);

  [[nodiscard]] const LabelSet& new_labels() const { return new_labels_; }
  [[nodiscard]] const LabelIdMap& new_ids() const { return new_ids_; }

  // Whether the old `label` is renamed or dropped.
  [[nodiscard]] bool is_changed(LabelId label) const { return is_changed_[label]; }

  // Whether the old `label` is merged into a label that keeps its name.
  [[nodiscard]] bool is_absorbed(LabelId label) const;

 private:
  void assign_ids(std::span<const std::string> new_names);
  void carry_sentiment_roles(const LabelSet& old_labels);

  LabelSet new_labels_;
  LabelIdMap new_ids_;
  std::vector<bool> is_changed_;
};

}  // namespace connotation
