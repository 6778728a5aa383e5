#include "extension/pg/relation.hpp"

#include <algorithm>
#include <array>

#include "extension/pg/lock_owner.hpp"

namespace connotation::pg {

OpenRelation::OpenRelation(TableRef table, LOCKMODE lock_mode, PredicateLocking predicate_locking)
    : layout_(*table.layout), predicate_locking_(predicate_locking) {
  {
    const LockOwnerScope owner(CurTransactionResourceOwner);
    call([&] { LockRelationOid(table.oid, lock_mode); });
  }
  call([&] {
    relation_ = try_relation_open(table.oid, NoLock);
    if (relation_ == nullptr) {
      ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
              errmsg("extension \"connotation\" was dropped by another transaction"));
    }
    check_table_layout(relation_, layout_);
    if (lock_mode != AccessShareLock && relation_->trigdesc != nullptr) {
      ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("cannot change a model while table \"%s\" has triggers",
                     RelationGetRelationName(relation_)),
              errdetail("They would not fire, so whatever relies on them would miss the change."),
              errhint("Drop the triggers, and any foreign key that refers to the table."));
    }
  });
}

OpenRelation::~OpenRelation() noexcept(false) {
  const ScopeSuccess close([&] {
    if (executor_state_ != nullptr) {
      ExecCloseIndices(result_relation_);
      ExecDropSingleTupleTableSlot(insert_slot_);
      FreeExecutorState(executor_state_);
    }
    if (sole_index_ != nullptr) {
      index_close(sole_index_, NoLock);
    }
    table_close(relation_, NoLock);
  });
}

// The primary key is not always the only index: REINDEX CONCURRENTLY creates its replacement first.
// If it is, the executor is bypassed, as starting it costs half as much as inserting a pending row.
void OpenRelation::insert(std::initializer_list<Value> row) {
  CONNOTATION_ASSERT(std::ssize(row) == RelationGetNumberOfAttributes(relation_));
  DatumArrays columns(row);
  call([&] {
    if (executor_state_ == nullptr && sole_index_ == nullptr) {
      sole_index_ = open_sole_index();
    }
    if (sole_index_ != nullptr) {
      insert_with_sole_index(columns);
      return;
    }
    if (executor_state_ == nullptr) {
      executor_state_ = CreateExecutorState();
      insert_slot_ = table_slot_create(relation_, nullptr);
      result_relation_ = makeNode(ResultRelInfo);
      InitResultRelInfo(result_relation_, relation_, 0, nullptr, 0);
      check_table_layout(relation_, layout_);  // an index can be newer than the constructor's check
      ExecOpenIndices(result_relation_, false);
    }
    ExecClearTuple(insert_slot_);
    std::copy_n(columns.values.begin(), row.size(), insert_slot_->tts_values);
    std::copy_n(columns.nulls.begin(), row.size(), insert_slot_->tts_isnull);
    ExecStoreVirtualTuple(insert_slot_);
    simple_table_tuple_insert(relation_, insert_slot_);
#if PG_VERSION_NUM >= 190000
    ExecInsertIndexTuples(result_relation_, executor_state_, 0, insert_slot_, NIL, nullptr);
#elif PG_VERSION_NUM >= 160000
    ExecInsertIndexTuples(result_relation_, insert_slot_, executor_state_, false, false, nullptr,
                          NIL, false);
#else
    ExecInsertIndexTuples(result_relation_, insert_slot_, executor_state_, false, false, nullptr,
                          NIL);
#endif
  });
}

// The lock on the index lasts until the transaction ends, which makes taking it again cheap.
Relation OpenRelation::open_sole_index() {
  check_table_layout(relation_, layout_);
  List* const indexes = RelationGetIndexList(relation_);
  const bool is_sole = list_length(indexes) == 1 && linitial_oid(indexes) == relation_->rd_pkindex;
  list_free(indexes);
  return is_sole ? index_open(relation_->rd_pkindex, RowExclusiveLock) : nullptr;
}

// A B-tree needs no IndexInfo.
void OpenRelation::insert_with_sole_index(DatumArrays& columns) {
  HeapTuple const tuple =
      heap_form_tuple(RelationGetDescr(relation_), columns.values.data(), columns.nulls.data());
  simple_heap_insert(relation_, tuple);
  std::array<Datum, INDEX_MAX_KEYS> key{};
  std::array<bool, INDEX_MAX_KEYS> key_nulls{};
  for (int i = 0; i < sole_index_->rd_index->indnatts; ++i) {
    const int column = sole_index_->rd_index->indkey.values[i] - 1;
    key[i] = columns.values[column];
    key_nulls[i] = columns.nulls[column];
  }
  index_insert(sole_index_, key.data(), key_nulls.data(), &tuple->t_self, relation_,
               UNIQUE_CHECK_YES, false, nullptr);
  heap_freetuple(tuple);
}

Snapshot OpenRelation::get_scan_snapshot(Snapshot snapshot) const {
  const bool takes_predicate_locks =
      IsolationIsSerializable() && snapshot->snapshot_type == SNAPSHOT_MVCC;
  return predicate_locking_ == without_predicate_locks && takes_predicate_locks ? SnapshotAny
                                                                                : snapshot;
}

bool OpenRelation::is_tuple_visible(TupleTableSlot* slot, Snapshot snapshot) const {
  return table_tuple_satisfies_snapshot(relation_, slot, snapshot);
}

}  // namespace connotation::pg
