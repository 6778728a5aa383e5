// State that the DDL event triggers record for the current backend.
#pragma once

#include "extension/pg/error_boundary.hpp"

namespace connotation::triggers {

// Returns true if `table` was created with ON COMMIT DELETE ROWS, which no catalog records.
bool is_emptied_on_commit(Oid table);

}  // namespace connotation::triggers
