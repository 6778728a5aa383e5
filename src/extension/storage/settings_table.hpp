// The table connotation_settings, which has one row per model.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::storage {

// This model always exists. It has no row until its settings are changed.
inline constexpr std::string_view kDefaultModelName = "default";

inline constexpr std::size_t kMaxModelNameBytes = 255;

// Throws unless a new model can have this name.
void check_model_name(std::string_view model_name);

// These read under the active snapshot. find_model_config returns null for an unknown model, and
// throws corrupt_data if the model's row is invalid.
std::vector<std::string> list_model_names();
ModelConfigPtr find_model_config(std::string_view model_name);
ModelConfigPtr get_model_config(std::string_view model_name);

// Takes no SSI predicate lock, which could abort a serializable trainer whenever any model is
// created or altered.
ModelConfigPtr find_model_config(const ModelLock& lock);

[[noreturn]] void throw_unknown_model(std::string_view model_name);

// ModelLock's fast path. The first records that the configuration just read is current under the
// active snapshot. The second returns it while that snapshot is unchanged, and otherwise null.
void set_config_validated(std::string_view model_name);
ModelConfigPtr find_validated_config(std::string_view model_name);

// For a change that can alter the configuration without changing the active snapshot.
void invalidate_config(std::string_view model_name);

void save_settings(const MaintenanceLock& lock, const Settings& settings);
void delete_settings(const ExclusiveModelLock& lock);

// A model with an invalid row cannot be locked. This replaces such a row with the default settings,
// which do not match the model's counts: the caller must go on to drop or replace the model.
void discard_invalid_settings(std::string_view model_name);

}  // namespace connotation::storage
