// Rejects changes to a model that would break its triggers.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "extension/storage/model_lock.hpp"
#include "extension/storage/trigger_catalog.hpp"

namespace connotation::operations {

// Returns the oldest row trigger that names the model to train.
std::optional<storage::InstalledTrigger> find_auto_train_trigger(std::string_view model_name);

// Whether `trigger` is an auto-train row trigger that names the model, or that can reach it through
// its model_column.
bool may_train_model(const storage::InstalledTrigger& trigger, std::string_view model_name);

using ModelNames = std::set<std::string, std::less<>>;

// Returns the triggers that may train one of `model_names`.
std::vector<storage::InstalledTrigger> list_training_triggers(const ModelNames& model_names);

// Throws SQLSTATE 55006 if the model is auto-trained. `operation` is a verb for the message.
void check_not_auto_trained(
    const storage::ModelLock& lock, std::string_view operation,
    const char* hint = "Change the table's rows instead, or call connotation_detach first.");

// The same, but only through a model_column, whose values do not follow a rename.
void check_not_trained_by_model_column(const storage::ExclusiveModelLock& lock);

// Throws SQLSTATE 55006 if any trigger names the model.
void check_not_used_by_triggers(const storage::ExclusiveModelLock& lock);

}  // namespace connotation::operations
