// Keeps models in sync as tables join and leave a partitioned source table.
//
// PostgreSQL adds and removes the clones of the row trigger by itself. The TRUNCATE triggers are
// added and removed here, together with the table's counts. So a table with only the row trigger
// has just joined, and one with only TRUNCATE triggers has just left.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "extension/triggers/table_counts.hpp"

namespace connotation::triggers {

// Whether `triggers` has an auto-train row trigger with `arguments`.
bool has_row_trigger(std::span<const InstalledTrigger> triggers, const TriggerArguments& arguments);

std::vector<InstalledTrigger> select_truncate_triggers(std::span<const InstalledTrigger> triggers,
                                                       const TriggerArguments& arguments);

// Call these after `table` was created as a partition or attached, and after it was detached.
void add_source_partition(Oid table);
void remove_source_partition(Oid table);

// Call this before the partition `table` is dropped.
void untrain_dropped_partition(Oid table);

// For a command that drops the tables that `is_dropped` selects without naming them. Throws if it
// would drop a partition of a source table that remains.
void check_no_partition_dropped(const std::function<bool(Oid)>& is_dropped);

}  // namespace connotation::triggers
