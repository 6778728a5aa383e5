// Installs and removes triggers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "extension/storage/trigger_catalog.hpp"

namespace connotation::triggers {

// The caller must have checked access to `arguments.model`. The current user becomes the installer.
void install_auto_label(Oid relation, storage::TriggerArguments arguments);

// Also trains on the existing rows of `relation`. Returns the number of texts trained.
std::int64_t install_auto_train(Oid relation, storage::TriggerArguments arguments);

// Removes the triggers on `table` whose label column is `column`, or all if it is std::nullopt.
void remove_triggers(Oid table, std::optional<std::string_view> column);

}  // namespace connotation::triggers
