#include "extension/pg/index_scan.hpp"

#include <algorithm>
#include <array>

namespace connotation::pg {
namespace {

constexpr std::size_t kMaxScanKeyCount = 3;

// Called for every scan, because REINDEX CONCURRENTLY gives the index a new OID. May raise.
Oid get_primary_key_index(Relation table) {
  if (!table->rd_indexvalid) {
    list_free(RelationGetIndexList(table));
  }
  if (!OidIsValid(table->rd_pkindex)) {
    raise_table_mismatch(table, "Its primary key is not valid.");
  }
  return table->rd_pkindex;
}

// May raise.
IndexScanDesc begin_index_scan(Relation table, Relation index, Snapshot snapshot, int key_count) {
#if PG_VERSION_NUM >= 190000
  return index_beginscan(table, index, snapshot, nullptr, key_count, 0, SO_NONE);
#elif PG_VERSION_NUM >= 180000
  return index_beginscan(table, index, snapshot, nullptr, key_count, 0);
#else
  return index_beginscan(table, index, snapshot, key_count, 0);
#endif
}

}  // namespace

ScanCondition make_equal_condition(std::string_view text) {
  return {BTEqualStrategyNumber, F_TEXTEQ, Value(text).value};
}

ScanCondition make_equal_condition(const pg_uuid_t& id) {
  return {BTEqualStrategyNumber, F_UUID_EQ, UUIDPGetDatum(&id)};
}

ScanCondition make_equal_condition(std::int64_t value) {
  return {BTEqualStrategyNumber, F_INT8EQ, Int64GetDatum(value)};
}

ScanCondition make_at_least_condition(std::int64_t value) {
  return {BTGreaterEqualStrategyNumber, F_INT8GE, Int64GetDatum(value)};
}

ScanCondition make_at_least_condition(const pg_uuid_t& id) {
  return {BTGreaterEqualStrategyNumber, F_UUID_GE, UUIDPGetDatum(&id)};
}

ScanCondition make_at_most_condition(const pg_uuid_t& id) {
  return {BTLessEqualStrategyNumber, F_UUID_LE, UUIDPGetDatum(&id)};
}

IndexScanCursor::IndexScanCursor(OpenRelation& table, Snapshot snapshot,
                                 std::initializer_list<ScanCondition> conditions, ScanMode mode)
    : table_(table), snapshot_(snapshot), mode_(mode) {
  call([&] {
    index_ = index_open(get_primary_key_index(table.relation_), AccessShareLock);
    slot_ = table_slot_create(table.relation_, nullptr);
    begin_scan(static_cast<int>(conditions.size()));
  });
  restart(conditions);
}

IndexScanCursor::~IndexScanCursor() noexcept(false) {
  const ScopeSuccess close([&] {
    index_endscan(scan_);
    ExecDropSingleTupleTableSlot(slot_);
    index_close(index_, NoLock);
  });
}

void IndexScanCursor::begin_scan(int key_count) {
  scan_ =
      begin_index_scan(table_.relation_, index_, table_.get_scan_snapshot(snapshot_), key_count);
  scan_->xs_want_itup = mode_ == index_only;
}

void IndexScanCursor::restart(std::initializer_list<ScanCondition> conditions) {
  CONNOTATION_ASSERT(conditions.size() <= kMaxScanKeyCount);

  std::array<ScanKeyData, kMaxScanKeyCount> keys{};
  call([&] {
    const int column_count = IndexRelationGetNumberOfKeyAttributes(index_);
    int key_count = 0;
    for (const ScanCondition& condition : conditions) {
      ScanKey key = &keys[key_count++];
      ScanKeyInit(key, static_cast<AttrNumber>(std::min(key_count, column_count)),
                  condition.strategy, condition.comparison_function, condition.value);
    }
    if (key_count != scan_->numberOfKeys) {
      index_endscan(scan_);
      begin_scan(key_count);
    }
    index_rescan(scan_, keys.data(), key_count, nullptr, 0);
  });
}

bool IndexScanCursor::next(ScanDirection direction) {
  return call([&] {
    for (;;) {
      CHECK_FOR_INTERRUPTS();
      if (!scan_->xs_heap_continue && index_getnext_tid(scan_, direction) == nullptr) {
        return false;
      }
      if (accept_fetched_row(index_fetch_heap(scan_, slot_))) {
        return true;
      }
    }
  });
}

bool IndexScanCursor::fetch(const RowVersion& version) {
  const bool is_visible = call([&] {
    if (version.block >= block_count_) {
      block_count_ = RelationGetNumberOfBlocks(table_.relation_);
    }
    ItemPointerData tid;
    ItemPointerSet(&tid, version.block, version.offset);
    return accept_fetched_row(
        version.block < block_count_ &&
        table_tuple_fetch_row_version(table_.relation_, &tid, scan_->xs_snapshot, slot_));
  });
  return is_visible && get_version() == version;
}

bool IndexScanCursor::accept_fetched_row(bool was_found) {
  if (was_found && (scan_->xs_snapshot == snapshot_ || table_.is_tuple_visible(slot_, snapshot_))) {
    slot_getallattrs(slot_);
    return true;
  }
  ++skipped_row_count_;
  return false;
}

RowVersion IndexScanCursor::get_version() const {
  const HeapTupleData* tuple = call([&] { return ExecFetchSlotHeapTuple(slot_, false, nullptr); });
  return {ItemPointerGetBlockNumber(&slot_->tts_tid), ItemPointerGetOffsetNumber(&slot_->tts_tid),
          HeapTupleHeaderGetRawXmin(tuple->t_data)};
}

std::optional<std::pair<ItemPointerData, Datum>> IndexScanCursor::next_index_entry(int column) {
  CONNOTATION_ASSERT(scan_->xs_want_itup);
  CONNOTATION_ASSERT(column >= 0 && column < IndexRelationGetNumberOfKeyAttributes(index_));
  return call([&]() -> std::optional<std::pair<ItemPointerData, Datum>> {
    CHECK_FOR_INTERRUPTS();
    const ItemPointerData* tid = index_getnext_tid(scan_, ForwardScanDirection);
    if (tid == nullptr) {
      return std::nullopt;
    }
    bool is_null = false;
    return {{*tid, index_getattr(scan_->xs_itup, column + 1, scan_->xs_itupdesc, &is_null)}};
  });
}

std::optional<Datum> IndexScanCursor::get_nullable(int column) const {
  CONNOTATION_ASSERT(column >= 0 && column < slot_->tts_nvalid);
  return slot_->tts_isnull[column] ? std::nullopt : std::optional((*this)[column]);
}

void IndexScanCursor::throw_null_column(int column) const {
  call([&] {
    raise_table_mismatch(
        table_.relation_,
        psprintf("Column \"%s\" contains a null value.",
                 NameStr(TupleDescAttr(slot_->tts_tupleDescriptor, column)->attname)));
  });
  pg_unreachable();
}

std::string IndexScanCursor::get_row_image() const {
  const HeapTupleData* tuple = call([&] { return ExecFetchSlotHeapTuple(slot_, false, nullptr); });
  const char* const start = reinterpret_cast<const char*>(tuple->t_data);
  return {start + SizeofHeapTupleHeader, start + tuple->t_len};
}

bool IndexScanCursor::is_visible_to(Snapshot snapshot) const {
  return call([&] { return table_.is_tuple_visible(slot_, snapshot); });
}

bool IndexScanCursor::is_being_deleted() const {
  SnapshotData dirty_snapshot{};
  InitDirtySnapshot(dirty_snapshot);
  return !is_visible_to(&dirty_snapshot) || TransactionIdIsValid(dirty_snapshot.xmax);
}

bool IndexScanCursor::try_lock() {
  return call([&] {
    ItemPointerData tid = get_tid();
    TM_FailureData failure;
    return table_tuple_lock(table_.relation_, &tid, snapshot_, slot_, GetCurrentCommandId(true),
                            LockTupleExclusive, LockWaitSkip, 0, &failure) == TM_Ok;
  });
}

bool IndexScanCursor::try_delete() {
  return call([&] {
    TM_FailureData failure;
#if PG_VERSION_NUM >= 190000
    return table_tuple_delete(table_.relation_, &slot_->tts_tid, GetCurrentCommandId(true), 0,
                              scan_->xs_snapshot, InvalidSnapshot, false, &failure) == TM_Ok;
#else
    return table_tuple_delete(table_.relation_, &slot_->tts_tid, GetCurrentCommandId(true),
                              scan_->xs_snapshot, InvalidSnapshot, false, &failure, false) == TM_Ok;
#endif
  });
}

void IndexScanCursor::remove() {
  call([&] { simple_table_tuple_delete(table_.relation_, &slot_->tts_tid, scan_->xs_snapshot); });
}

}  // namespace connotation::pg
