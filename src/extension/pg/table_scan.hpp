// Sequential scans of a user's table, without the planner or the executor.
#pragma once

#include "extension/pg/error_boundary.hpp"

namespace connotation::pg {

// The caller must end the scan with table_endscan.
inline TableScanDesc begin_table_scan(Relation table, Snapshot snapshot) {
#if PG_VERSION_NUM >= 190000
  return call([&] { return table_beginscan(table, snapshot, 0, nullptr, SO_NONE); });
#else
  return call([&] { return table_beginscan(table, snapshot, 0, nullptr); });
#endif
}

}  // namespace connotation::pg
