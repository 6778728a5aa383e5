// Checks a CREATE TRIGGER that names one of the extension's trigger functions, as a restore does.
// The trigger later fires without a check.
#pragma once

#include "extension/triggers/trigger_data.hpp"

namespace connotation::triggers {

// Throws unless the current user may create `trigger`.
void check_created_trigger(const InstalledTrigger& trigger);

}  // namespace connotation::triggers
