#include "extension/triggers/trigger_table.hpp"

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/memory_context.hpp"
#include "extension/pg/table_scan.hpp"

namespace connotation::triggers {
namespace {

TableScanDesc begin_range_scan(Relation table, ItemPointerData first_tid,
                               ItemPointerData last_tid) {
  return pg::call([&] {
#if PG_VERSION_NUM >= 190000
    return table_beginscan_tidrange(table, GetActiveSnapshot(), &first_tid, &last_tid, SO_NONE);
#else
    return table_beginscan_tidrange(table, GetActiveSnapshot(), &first_tid, &last_tid);
#endif
  });
}

bool is_partitioned(Oid table) { return pg::get_relation_kind(table) == RELKIND_PARTITIONED_TABLE; }

// Ends `scan` afterwards.
void run_scan(TableScanDesc scan, bool (*get_next)(TableScanDesc, ScanDirection, TupleTableSlot*),
              const std::function<bool(TupleTableSlot*)>& visit) {
  TupleTableSlot* const row = pg::call([&] { return table_slot_create(scan->rs_rd, nullptr); });
  const pg::ScopeSuccess end_scan([&] {
    table_endscan(scan);
    ExecDropSingleTupleTableSlot(row);
  });
  MemoryContext const scan_context = CurrentMemoryContext;
  pg::TempMemoryContext row_context;
  const auto fetch_row = [&] {
    const pg::MemoryContextScope context_scope(scan_context);
    return pg::call([&] { return get_next(scan, ForwardScanDirection, row); });
  };
  while (fetch_row() && visit(row)) {
    check_interrupt();
    row_context.reset();
  }
}

}  // namespace

std::vector<Oid> list_partition_tree(Oid table, LOCKMODE lock_mode) {
  if (lock_mode != NoLock) {
    pg::call([&] { LockRelationOid(table, lock_mode); });
  }
  std::vector<Oid> tables{table};
  for (std::size_t i = 0; i < tables.size(); ++i) {
    if (is_partitioned(tables[i])) {
      const std::vector<Oid> partitions = to_oid_vector(pg::call([&] {
        return find_inheritance_children_extended(tables[i], false, lock_mode, nullptr, nullptr);
      }));
      tables.insert(tables.end(), partitions.begin(), partitions.end());
    }
  }
  return tables;
}

std::vector<Oid> list_leaf_tables(Oid table, LOCKMODE lock_mode) {
  std::vector<Oid> tables = list_partition_tree(table, lock_mode);
  std::erase_if(tables, is_partitioned);
  return tables;
}

std::vector<Oid> list_partition_ancestors(Oid table) {
  std::vector<Oid> ancestors;
  while (pg::call([&] { return get_rel_relispartition(table); })) {
    const std::vector<HeapTuple> parents =
        pg::scan_catalog(InheritsRelationId, InheritsRelidSeqnoIndexId,
                         {{Anum_pg_inherits_inhrelid, F_OIDEQ, ObjectIdGetDatum(table)}});
    if (parents.empty()) {
      break;  // detached or dropped concurrently
    }
    table = pg::get_form<Form_pg_inherits>(parents.front())->inhparent;
    ancestors.push_back(table);
  }
  return ancestors;
}

void for_each_row(Relation table, const std::function<void(TupleTableSlot*)>& visit) {
  CONNOTATION_ASSERT(ActiveSnapshotSet());
  run_scan(pg::begin_table_scan(table, GetActiveSnapshot()), table_scan_getnextslot,
           [&](TupleTableSlot* row) {
             visit(row);
             return true;
           });
}

void for_each_row_in_range(Relation table, ItemPointerData first_tid, ItemPointerData last_tid,
                           const std::function<bool(TupleTableSlot*)>& visit) {
  CONNOTATION_ASSERT(ActiveSnapshotSet());
  run_scan(begin_range_scan(table, first_tid, last_tid), table_scan_getnextslot_tidrange, visit);
}

TransactionId get_row_xmin(TupleTableSlot* row) {
  return pg::call([&] {
    bool is_null = false;
    return DatumGetTransactionId(slot_getsysattr(row, MinTransactionIdAttributeNumber, &is_null));
  });
}

std::vector<Oid> to_oid_vector(const List* oids) {
  std::vector<Oid> result(list_length(oids));
  for (int i = 0; i < list_length(oids); ++i) {
    result[i] = list_nth_oid(oids, i);
  }
  return result;
}

}  // namespace connotation::triggers
