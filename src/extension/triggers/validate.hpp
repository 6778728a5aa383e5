// Validates a trigger's table and columns. Each check throws on failure.
#pragma once

#include "extension/triggers/trigger_data.hpp"
#include "extension/triggers/trigger_table.hpp"

namespace connotation::triggers {

// Checks that `table_id` is a table on which the user has the TRIGGER privilege, and returns it.
// Call this before locking the table, or any user could queue for a lock on any table.
Oid check_trigger_privilege(Oid table_id);

// Also true for a superuser.
bool is_table_owner(Oid table_id);

// Checks that the user may define a body_expression on the table.
void check_expression_privilege(Oid table_id);

// Checks that the user may read what an auto-train trigger reads, in every row.
void check_read_privilege(const TriggerTable& table, const TriggerArguments& arguments);

// Checks that the columns have types that the trigger can read and write.
void check_trigger_columns(const TriggerTable& table, TriggerType type,
                           const TriggerArguments& arguments);

// Checks that every change to the rows of `table_id` fires a trigger.
void check_source_table(Oid table_id);

// Checks that no running query uses `table_id`, because it could have rows whose trigger has not
// fired yet.
void check_table_not_in_use(Oid table_id);

// Checks that no model would be trained on a column that it labels, or on one generated from that.
void check_no_feedback_loop(const TriggerTable& table, TriggerType type,
                            const TriggerArguments& arguments);

// Checks a new trigger against the triggers and partition keys of `table`, its ancestors and its
// partitions, because a row trigger on a partitioned table also fires on the partitions.
void check_partition_tree(const TriggerTable& table, TriggerType type,
                          const TriggerArguments& arguments);

}  // namespace connotation::triggers
