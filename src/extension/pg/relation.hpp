// Direct access to the extension's tables through the table access method, bypassing SQL.
//
// OpenRelation opens a table and inserts rows. IndexScanCursor (index_scan.hpp) reads and deletes
// rows by primary key, and TidFetcher (tid_fetch.hpp) reads them by TID. None of them checks
// privileges or fires triggers, so opening a table that has triggers for writing is an error.
//
// In a serializable transaction, a read under an MVCC snapshot takes predicate locks. A table
// opened without_predicate_locks avoids them: it is scanned under SnapshotAny, and each tuple is
// then tested against the caller's snapshot.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "extension/pg/datum.hpp"
#include "extension/pg/memory_context.hpp"
#include "extension/pg/table_layout.hpp"

namespace connotation::pg {

// An open table, which has the expected layout. Its lock is retained until the transaction ends.
class OpenRelation {
 public:
  // Whether reads take predicate locks in a serializable transaction. They are unnecessary for rows
  // that another lock already protects.
  enum PredicateLocking : std::uint8_t { with_predicate_locks, without_predicate_locks };

  OpenRelation(TableRef table, LOCKMODE lock_mode,
               PredicateLocking predicate_locking = with_predicate_locks);
  OpenRelation(const OpenRelation&) = delete;
  OpenRelation& operator=(const OpenRelation&) = delete;
  ~OpenRelation() noexcept(false);

  // Inserts `row`, which has one value per column, into the table and all its indexes.
  void insert(std::initializer_list<Value> row);

 private:
  friend class TidFetcher;
  friend class IndexScanCursor;

  // Returns `snapshot`, or SnapshotAny if predicate locks must be avoided. In the second case the
  // caller must filter tuples with is_tuple_visible.
  [[nodiscard]] Snapshot get_scan_snapshot(Snapshot snapshot) const;
  bool is_tuple_visible(TupleTableSlot* slot, Snapshot snapshot) const;  // may raise

  // These may raise. The first returns null unless the primary key is the table's only index.
  Relation open_sole_index();
  void insert_with_sole_index(DatumArrays& columns);

  Relation relation_ = nullptr;
  const TableLayout& layout_;
  PredicateLocking predicate_locking_;

  // The first insert() initializes either this index or the executor.
  Relation sole_index_ = nullptr;
  EState* executor_state_ = nullptr;
  ResultRelInfo* result_relation_ = nullptr;
  TupleTableSlot* insert_slot_ = nullptr;
};

}  // namespace connotation::pg
