#include "extension/storage/erasure.hpp"

#include <map>
#include <span>
#include <string>
#include <vector>

#include "extension/pg/snapshot.hpp"
#include "extension/storage/erasure_queue.hpp"
#include "extension/storage/page_directory.hpp"
#include "extension/storage/page_table.hpp"
#include "extension/storage/segment_table.hpp"

namespace connotation::storage {
namespace {

// A scan of the whole model redacts after every this many features, which bounds its memory.
constexpr std::size_t kKeysPerBatch = std::size_t{1} << 16;

using KeysByModel = std::map<std::string, FeatureKeySet, std::less<>>;

KeysByModel& get_scheduled_keys() {
  static KeysByModel& keys = *new KeysByModel;
  return keys;
}

// Redacts one model's segments, as the active snapshot sees them. It takes no predicate locks: no
// result of the transaction depends on what it reads.
class Eraser {
 public:
  explicit Eraser(std::string_view model_name) : model_name_(model_name) {}

  // `keys` must be ascending.
  void erase_uncounted_features(std::span<const std::uint64_t> keys) {
    std::vector<std::string> rows(keys.size());
    for (SegmentScan scan = scan_segments(); scan.next();) {
      PageDirectory().search(scan.segment(), keys, [&](std::size_t i, const FeatureEntry& entry) {
        accumulate_row(rows[i], entry.row);
      });
    }
    std::vector<std::uint64_t> uncounted_keys;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (get_total_count(rows[i]) == 0) {
        uncounted_keys.push_back(keys[i]);
      }
    }
    redact_features(uncounted_keys);
  }

  void erase_all_uncounted_features() {
    std::vector<EntryStreamPtr> streams;
    for (SegmentScan scan = scan_segments(); scan.next();) {
      streams.push_back(read_segment(scan.segment(), GetActiveSnapshot()));
    }
    std::vector<std::uint64_t> uncounted_keys;
    for (const EntryStreamPtr entries = merge_streams(std::move(streams), ZeroSumPolicy::keep_text);
         const FeatureEntry* entry = entries->next();) {
      if (!entry->is_redacted() && get_total_count(entry->row) == 0) {
        uncounted_keys.push_back(entry->key);
      }
      if (uncounted_keys.size() == kKeysPerBatch) {
        redact_features(uncounted_keys);
        uncounted_keys.clear();
      }
    }
    redact_features(uncounted_keys);
  }

  // Returns the features that remain readable in a segment that could not be locked.
  ErasureRequest take_remainder() { return std::move(remainder_); }

 private:
  [[nodiscard]] SegmentScan scan_segments() const {
    return {model_name_, GetActiveSnapshot(), RowExclusiveLock,
            pg::OpenRelation::without_predicate_locks};
  }

  void redact_features(std::span<const std::uint64_t> keys) {
    if (keys.empty()) {
      return;
    }
    for (SegmentScan scan = scan_segments(); scan.next();) {
      const SegmentRef segment = scan.segment();
      std::vector<std::uint64_t> readable_keys;
      PageDirectory().search(segment, keys, [&](std::size_t /*index*/, const FeatureEntry& entry) {
        if (!entry.is_redacted()) {
          readable_keys.push_back(entry.key);
        }
      });
      if (readable_keys.empty()) {
        continue;
      }
      if (scan.row().try_lock()) {
        redact_pages(segment, readable_keys);
        continue;
      }
      remainder_.blocking_segment = segment.id;
      for (const std::uint64_t key : readable_keys) {
        remainder_.keys.add(key);
      }
    }
  }

  std::string_view model_name_;
  ErasureRequest remainder_;
};

// Returns what is left to a later commit.
ErasureRequest erase_features(std::string_view model_name, FeatureKeySet keys) {
  if (!try_lock_for_erasure(model_name)) {
    return {std::move(keys)};
  }
  // The requests are taken first, so that the snapshot sees the transactions that queued them.
  keys.add(take_erasure_requests(model_name));
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::latest);
  Eraser eraser(model_name);
  if (keys.has_all_keys()) {
    eraser.erase_all_uncounted_features();
  } else {
    eraser.erase_uncounted_features(keys.list_keys());
  }
  return eraser.take_remainder();
}

}  // namespace

FeatureKeySet& schedule_erasure(const ModelLock& lock) {
  return get_scheduled_keys()[lock.model_name()];
}

bool has_scheduled_erasures() { return !get_scheduled_keys().empty(); }

void run_scheduled_erasures() {
  for (auto& [model_name, keys] : get_scheduled_keys()) {
    const pg::TempMemoryContext temp_context;
    // Without the lock, all the transaction's changes to the model have been rolled back.
    if (!holds_model_lock(model_name)) {
      continue;
    }
    // Writing a header can read or write its TOAST table, which requires an active snapshot.
    const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
    if (keys.empty() && !has_erasure_request(model_name)) {
      continue;
    }
    if (ErasureRequest remainder = erase_features(model_name, std::move(keys));
        !remainder.keys.empty()) {
      queue_erasure_request(model_name, std::move(remainder));
    }
  }
}

void clear_scheduled_erasures() { get_scheduled_keys().clear(); }

}  // namespace connotation::storage
