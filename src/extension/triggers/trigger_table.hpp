// A user's table, and its partitions.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "extension/triggers/column_accessor.hpp"

namespace connotation::triggers {

// An open table. The lock is held until the transaction ends.
class TriggerTable {
 public:
  TriggerTable(Oid table_id, LOCKMODE lock_mode)
      : table_id_(table_id), table_(pg::call([&] { return relation_open(table_id, lock_mode); })) {}
  TriggerTable(const TriggerTable&) = delete;
  TriggerTable& operator=(const TriggerTable&) = delete;
  ~TriggerTable() noexcept(false) {
    const pg::ScopeSuccess close_relation([&] { relation_close(table_, NoLock); });
  }

  [[nodiscard]] Oid id() const { return table_id_; }
  [[nodiscard]] char kind() const { return table_->rd_rel->relkind; }
  [[nodiscard]] Relation relation() const { return table_; }
  [[nodiscard]] ColumnAccessor get_column(const std::string& name) const {
    return {table_, name, kColumnNameHint};
  }

  // Whether a running query has the table open, or has queued its AFTER triggers.
  [[nodiscard]] bool is_in_use() const {
    return table_->rd_refcnt > 1 || AfterTriggerPendingOnRel(table_id_);
  }

 private:
  Oid table_id_;
  Relation table_;
};

// Returns `table` and, if it is partitioned, its partitions at every level, parents first. Locks
// them in `lock_mode`. A partition whose detachment is pending is included, because its triggers
// still fire.
std::vector<Oid> list_partition_tree(Oid table, LOCKMODE lock_mode);

// Like list_partition_tree, but omits the partitioned tables, which have no rows.
std::vector<Oid> list_leaf_tables(Oid table, LOCKMODE lock_mode);

// Returns the partitioned tables above `table`, nearest first. Unlike get_partition_ancestors(),
// it continues past a partition whose detachment is pending.
std::vector<Oid> list_partition_ancestors(Oid table);

// Scans `table` under the active snapshot, ignoring privileges and row security policies. Memory
// that `visit` pallocs is freed after each row.
void for_each_row(Relation table, const std::function<void(TupleTableSlot*)>& visit);

// The same, for the rows from `first_tid` to `last_tid`, until `visit` returns false.
void for_each_row_in_range(Relation table, ItemPointerData first_tid, ItemPointerData last_tid,
                           const std::function<bool(TupleTableSlot*)>& visit);

// Returns the transaction that wrote `row`, which must be stored in a table.
TransactionId get_row_xmin(TupleTableSlot* row);

std::vector<Oid> to_oid_vector(const List* oids);

}  // namespace connotation::triggers
