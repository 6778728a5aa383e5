// Renames, merges and drops the labels of a model.
#pragma once

#include <span>
#include <string>

#include "core/model/label_mapping.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::operations {

// Also saves the settings, so `lock.config()` is out of date afterwards.
void relabel_model(const storage::ExclusiveModelLock& lock, std::span<const LabelRename> renames,
                   std::span<const std::string> dropped_names);

}  // namespace connotation::operations
