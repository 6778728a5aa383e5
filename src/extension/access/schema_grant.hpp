// GRANT ... ON ALL TABLES IN SCHEMA is meant for an application's tables. On the extension's, it
// would let the grantee read and change every model.
#pragma once

#include "extension/pg/error_boundary.hpp"

namespace connotation::access {

// If `statement` is such a GRANT on the extension's schema, rewrites it to name each of the other
// tables. It must not have been executed yet.
void exclude_extension_tables(GrantStmt& statement);

}  // namespace connotation::access
