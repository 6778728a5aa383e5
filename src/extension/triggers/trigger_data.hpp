// Definitions that both trigger functions share.
#pragma once

#include "extension/access/access_level.hpp"
#include "extension/storage/trigger_catalog.hpp"

namespace connotation::triggers {

using storage::InstalledTrigger;
using storage::TriggerArguments;
using storage::TriggerType;

// Returns the access that the installer of a trigger needs.
constexpr access::AccessLevel get_access_level(TriggerType type) {
  return type == TriggerType::label ? access::AccessLevel::classify : access::AccessLevel::train;
}

// Whether the session has the settings that begin every script of pg_dump and pg_restore.
inline bool is_restoring_dump() { return !check_function_bodies && *namespace_search_path == '\0'; }

// Returns the TriggerData of the call. Throws unless the caller is a trigger with at least three
// arguments.
TriggerData& get_trigger_data(const pg::FunctionArgs& args);

// Reports a manually created trigger with an unsupported event or too few arguments.
[[noreturn]] void throw_invalid_trigger_call();

}  // namespace connotation::triggers
