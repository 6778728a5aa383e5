#include "extension/storage/staging_truncate.hpp"

#include "extension/pg/lock_owner.hpp"
#include "extension/storage/extension_oids.hpp"

namespace connotation::storage {
namespace {

// Deletes all entries. Other backends would not see a rebuilt index until commit. May raise.
void clear_index(Oid index_oid, [[maybe_unused]] Relation table) {
  IndexVacuumInfo vacuum{};
  vacuum.index = index_open(index_oid, RowExclusiveLock);
#if PG_VERSION_NUM >= 160000
  vacuum.heaprel = table;
#endif
  vacuum.estimated_count = true;
  vacuum.message_level = DEBUG2;
  if (vacuum.index->rd_index->indisready) {
    const auto is_dead = [](ItemPointer /*tid*/, void* /*state*/) { return true; };
    index_vacuum_cleanup(&vacuum, index_bulk_delete(&vacuum, nullptr, is_dead, nullptr));
  }
  index_close(vacuum.index, RowExclusiveLock);
}

// Clears the indexes, the heap and the TOAST table in that order, so an error at any point leaves
// no dangling reference. `layout` is null for a TOAST table. May raise.
void try_truncate_table(Oid table_oid, const pg::TableLayout* layout) {
  if (!OidIsValid(table_oid) || !ConditionalLockRelationOid(table_oid, AccessExclusiveLock)) {
    return;
  }
  Relation const table = table_open(table_oid, NoLock);
  if (layout != nullptr) {
    pg::check_table_layout(table, *layout);
  }
  if (RelationGetNumberOfBlocks(table) > 0) {
    const List* const indexes = RelationGetIndexList(table);
    for (int i = 0; i < list_length(indexes); ++i) {
      clear_index(list_nth_oid(indexes, i), table);
    }
    table_relation_nontransactional_truncate(table);
  }
  try_truncate_table(table->rd_rel->reltoastrelid, nullptr);
  table_close(table, AccessExclusiveLock);
}

}  // namespace

// The lock belongs to the top-level transaction, whose commit reads the tables even if a
// subtransaction that wrote to them was rolled back.
bool try_lock_staging_tables() {
  const Oid pending = get_extension_oids().pending;
  const pg::LockOwnerScope owner(TopTransactionResourceOwner);
  return pg::call([&] { return ConditionalLockRelationOid(pending, RowExclusiveLock); });
}

void try_truncate_staging_tables() {
  const ExtensionOids oids = get_extension_oids();
  pg::call([&] {
    if (ConditionalLockRelationOid(oids.pending, AccessExclusiveLock)) {
      try_truncate_table(oids.pending, oids.pending.layout);
      try_truncate_table(oids.temporary_pages, oids.temporary_pages.layout);
      UnlockRelationOid(oids.pending, AccessExclusiveLock);
    }
  });
}

}  // namespace connotation::storage
