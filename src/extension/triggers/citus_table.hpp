// Citus keeps a table's rows in shards, and copies a trigger to them only from a CREATE TRIGGER
// statement or when it distributes the table. Anything that acts on the table itself would silently
// miss every row.
#pragma once

#include "extension/pg/postgres.hpp"

namespace connotation::triggers {

// False if Citus is not installed.
bool is_citus_table(Oid table_id);

void check_not_citus_table(Oid table_id, const char* hint);

inline constexpr const char* kCitusTrainingHint =
    "Count the shards with connotation_tally, or use connotation_train_from.";

}  // namespace connotation::triggers
