#include "extension/pg/tid_fetch.hpp"

#include <algorithm>

namespace connotation::pg {

TidFetcher::TidFetcher(OpenRelation& table, Snapshot snapshot)
    : table_(table), snapshot_(snapshot) {
  call([&] {
    block_count_ = RelationGetNumberOfBlocks(table_.relation_);
    slot_ = table_slot_create(table_.relation_, nullptr);
  });
}

TidFetcher::~TidFetcher() noexcept(false) {
  const ScopeSuccess close([&] { ExecDropSingleTupleTableSlot(slot_); });
}

std::span<const Datum> TidFetcher::fetch(ItemPointerData tid) {
  return call([&]() -> std::span<const Datum> {
    CHECK_FOR_INTERRUPTS();
    Snapshot const scan_snapshot = table_.get_scan_snapshot(snapshot_);
    if (ItemPointerGetBlockNumber(&tid) >= block_count_ ||
        !table_tuple_fetch_row_version(table_.relation_, &tid, scan_snapshot, slot_) ||
        (scan_snapshot != snapshot_ && !table_.is_tuple_visible(slot_, snapshot_))) {
      return {};
    }
    slot_getallattrs(slot_);
    if (std::count(slot_->tts_isnull, slot_->tts_isnull + slot_->tts_nvalid, true) > 0) {
      return {};
    }
    return {slot_->tts_values, static_cast<std::size_t>(slot_->tts_nvalid)};
  });
}

}  // namespace connotation::pg
