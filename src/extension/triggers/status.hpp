// The rows of the view connotation_triggers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "extension/triggers/trigger_data.hpp"

namespace connotation::triggers {

// Returns one trigger for each installation: the row trigger or, if that was dropped, one of the
// remaining TRUNCATE triggers.
std::vector<InstalledTrigger> list_installations();

// Returns a lowercase phrase that says why the installation of `trigger` does not work. It
// neither locks nor scans a user's table.
std::optional<std::string> find_problem(const InstalledTrigger& trigger);

// Returns "ok", the result of find_problem(), or the drift that a scan of a source table finds.
std::string compute_status(const InstalledTrigger& trigger);

// Whether a logical replication subscription writes `table` or its partitions, but not the models.
bool is_fed_by_subscription(Oid table);

}  // namespace connotation::triggers
