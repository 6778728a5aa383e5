#include "extension/storage/header_row_scan.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/common/ranges.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/extension_oids.hpp"

namespace connotation::storage {

struct ScanCheckpoint {
  pg::UnfinishedTransactions unfinished;
  std::vector<pg::RowVersion> rows;
};

namespace {

// A scan that has skipped this many rows records a checkpoint.
constexpr std::size_t kMaxSkippedRowCount = 128;

// Running transactions this close to xmax share its range, which saves an index descent for each.
constexpr std::uint64_t kMaxSharedRangeWidth = 32;

struct Checkpoints {
  Oid table = InvalidOid;
  std::map<std::string, std::shared_ptr<const ScanCheckpoint>, std::less<>> by_model;
};

Checkpoints& get_checkpoints() {
  static Checkpoints& checkpoints = *new Checkpoints;
  return checkpoints;
}

std::shared_ptr<const ScanCheckpoint> find_checkpoint(std::string_view model_name) {
  const auto entry = get_checkpoints().by_model.find(model_name);
  return entry != get_checkpoints().by_model.end() ? entry->second : nullptr;
}

}  // namespace

HeaderRowScan::HeaderRowScan(std::string_view model_name, Snapshot snapshot, LOCKMODE lock_mode,
                             pg::OpenRelation::PredicateLocking locking)
    : model_name_(model_name),
      model_condition_(pg::make_equal_condition(model_name)),
      table_(get_extension_oids().segments, lock_mode, locking),
      row_(table_, snapshot, {model_condition_}),
      checkpoint_(find_checkpoint(model_name)) {
  if (checkpoint_ != nullptr && snapshot != SnapshotSelf &&
      !checkpoint_->unfinished.includes(pg::UnfinishedTransactions::from_snapshot(snapshot))) {
    checkpoint_ = nullptr;
  }
}

bool HeaderRowScan::next() {
  if (advance()) {
    return true;
  }
  if (row_.skipped_row_count() >= kMaxSkippedRowCount) {
    record_checkpoint();
  }
  return false;
}

bool HeaderRowScan::advance() {
  if (checkpoint_ != nullptr && next_range_ == 0) {
    if (fetch_next_known_row()) {
      return true;
    }
    if (has_found_known_row_) {
      start_next_range();
    } else {
      get_checkpoints().by_model.erase(std::string(model_name_));
      checkpoint_ = nullptr;
    }
  }
  if (checkpoint_ == nullptr) {
    return row_.next();
  }
  do {
    while (row_.next()) {
      if (ranges::find(checkpoint_->rows, row_.get_version()) == checkpoint_->rows.end()) {
        return true;
      }
    }
  } while (start_next_range());
  return false;
}

bool HeaderRowScan::fetch_next_known_row() {
  while (next_known_row_ < checkpoint_->rows.size()) {
    if (row_.fetch(checkpoint_->rows[next_known_row_++])) {
      has_found_known_row_ = true;
      return true;
    }
  }
  return false;
}

// There is a range for each long-running transaction, and an open one for all others.
bool HeaderRowScan::start_next_range() {
  const auto& [xmax, running] = checkpoint_->unfinished;
  const auto first_recent = std::partition_point(
      running.begin(), running.end(),
      [xmax = xmax](std::uint64_t id) { return id + kMaxSharedRangeWidth < xmax; });
  const std::size_t long_running_count = first_recent - running.begin();
  if (next_range_ > long_running_count) {
    return false;
  }
  if (next_range_ < long_running_count) {
    range_start_ = SegmentId::make_lower_bound(running[next_range_]);
    range_end_ = SegmentId::make_lower_bound(running[next_range_] + 1);
  } else {
    range_start_ =
        SegmentId::make_lower_bound(first_recent != running.end() ? *first_recent : xmax);
    std::fill_n(range_end_.uuid.data, UUID_LEN, 0xff);
  }
  ++next_range_;
  row_.restart({model_condition_, pg::make_at_least_condition(range_start_.uuid),
                pg::make_at_most_condition(range_end_.uuid)});
  return true;
}

// The transaction's own changes can still be rolled back, so the checkpoint ignores them.
void HeaderRowScan::record_checkpoint() const {
  if (!ActiveSnapshotSet()) {
    return;
  }
  SnapshotData snapshot = *GetActiveSnapshot();
  snapshot.curcid = FirstCommandId;
  ScanCheckpoint checkpoint{pg::UnfinishedTransactions::from_snapshot(&snapshot), {}};
  const std::shared_ptr<const ScanCheckpoint> previous = find_checkpoint(model_name_);
  if ((previous != nullptr && checkpoint.unfinished.xmax <= previous->unfinished.xmax) ||
      is_subscriber()) {
    return;
  }
  for (HeaderRowScan scan(model_name_, &snapshot, AccessShareLock,
                          pg::OpenRelation::without_predicate_locks);
       scan.advance();) {
    checkpoint.rows.push_back(scan.row().get_version());
  }
  get_checkpoints().table = get_extension_oids().segments;
  get_checkpoints().by_model[std::string(model_name_)] =
      std::make_shared<const ScanCheckpoint>(std::move(checkpoint));
}

// A rewrite of the table moves its rows. InvalidOid stands for all relations.
void register_checkpoint_invalidation() {
  get_checkpoints();  // allocated now, because the callbacks must not throw
  CacheRegisterRelcacheCallback(
      [](Datum /*argument*/, Oid relation) {
        if (!OidIsValid(relation) || relation == get_checkpoints().table) {
          get_checkpoints().by_model.clear();
        }
      },
      0);
  CacheRegisterSyscacheCallback(
      SUBSCRIPTIONRELMAP,
      [](Datum /*argument*/, auto /*cache*/, std::uint32_t /*hash*/) {
        get_checkpoints().by_model.clear();
      },
      0);
}

}  // namespace connotation::storage
