// Lets the columns of a table with triggers be renamed, dropped and given another type.
#pragma once

#include <vector>

#include "extension/triggers/table_counts.hpp"

namespace connotation::triggers {

// What remains to be done after a command that changes the types or the texts of columns.
struct ColumnChange {
  std::vector<Oid> released_triggers;          // must be validated and get their dependencies back
  std::vector<SourceTable> untrained_sources;  // must be trained again
};

// Call these before the command runs. They check ownership and take locks as it would.
ColumnChange prepare_alter_table(AlterTableStmt& statement);
ColumnChange prepare_enum_rename(const AlterEnumStmt& statement);

// Call these after it has run.
void finish_column_change(const ColumnChange& change);
void follow_column_rename(const RenameStmt& statement);

}  // namespace connotation::triggers
