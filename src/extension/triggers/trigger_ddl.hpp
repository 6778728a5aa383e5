// Creates, changes and drops the extension's triggers in the catalogs.
//
// Tables are identified by OID, so a concurrent rename cannot redirect a change, and no event
// trigger fires. The caller checks access to the model.
#pragma once

#include <span>

#include "extension/triggers/body_expression.hpp"
#include "extension/triggers/trigger_data.hpp"

namespace connotation::triggers {

// PostgreSQL clones a row trigger to the table's partitions, both existing and future ones. If
// `replaced` is valid, it is a trigger on `table`, and keeps its name.
void create_row_trigger(Oid table, TriggerType type, const TriggerArguments& arguments,
                        Oid replaced = InvalidOid, char firing_mode = TRIGGER_FIRES_ON_ORIGIN);

// Statement triggers are not cloned, so each table that has rows needs its own.
void create_truncate_triggers(Oid table, const TriggerArguments& arguments, char firing_mode);
inline constexpr std::ptrdiff_t kTruncateTriggerCount = 2;

void drop_trigger(const InstalledTrigger& trigger);

// Whether `trigger` reads or writes the column `name`, which is in the server encoding.
bool uses_column(const InstalledTrigger& trigger, const char* name);

// Whether the body_expression of `trigger` names `object`, or a member of that schema or extension.
// The columns of its own table do not count.
bool does_expression_name(const InstalledTrigger& trigger, const ObjectAddress& object);

// Records in pg_depend that `trigger` needs its columns and whatever its expression names, so that
// PostgreSQL rejects dropping them, or drops the trigger too under CASCADE. It would also reject a
// change of a column's type, so the dependency on `released_columns` is left out.
void record_dependencies(const InstalledTrigger& trigger,
                         std::span<const char* const> released_columns = {});

// The caller must have locked the trigger's table.
void update_arguments(const InstalledTrigger& trigger, const TriggerArguments& arguments);

// Updates the arguments of `trigger` after a column of its table was renamed.
void rename_trigger_column(const InstalledTrigger& trigger, const ColumnRename& rename);

}  // namespace connotation::triggers
