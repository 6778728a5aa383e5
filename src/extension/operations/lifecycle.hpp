// Creates, alters, renames, resets and drops models.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/label_mapping.hpp"
#include "extension/operations/open_model.hpp"

namespace connotation::operations {

struct NamedThreshold {
  std::string label;
  double threshold;
};

// Applied in this order, so the later members use the labels' new names.
struct SettingsChanges {
  std::vector<LabelRename> renamed_labels;
  std::vector<std::string> dropped_labels;
  std::vector<std::string> added_labels;
  std::optional<double> threshold;
  std::optional<std::vector<NamedThreshold>> label_thresholds;  // replaces all
  std::optional<PreprocessSteps> preprocess;
};

// What to do if the model to create exists, or the model to drop does not.
enum class ExistencePolicy : std::uint8_t { fail, skip };

void create_model(const Model& model, const Settings& settings, ExistencePolicy policy);
void alter_model(const Model& model, const SettingsChanges& changes);
void reset_model(const Model& model);
void drop_model(const Model& model, ExistencePolicy policy);

// Makes the checks of rename_model() that need no lock.
void check_can_rename(const Model& source, const Model& target);

// Moves the settings, the segments and the grants. The caller updates the triggers.
void rename_model(const Model& source, const Model& target);

}  // namespace connotation::operations
