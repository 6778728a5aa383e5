// Truncates the two unlogged staging tables, connotation_pending and connotation_drafts, without
// waiting for VACUUM. Their rows are only ever read by the transaction that wrote them. The lock on
// connotation_pending stands for both tables.
#pragma once

namespace connotation::storage {

// Returns whether the transaction may write to the staging tables. It never waits, and after one
// success it succeeds until the transaction ends.
bool try_lock_staging_tables();

// Does nothing if another transaction has locked the tables. The truncation is not transactional,
// so the current transaction must have deleted its own rows. As in VACUUM, the AccessExclusiveLock
// is held only while the files are truncated.
void try_truncate_staging_tables();

}  // namespace connotation::storage
