// Scans one model's rows of connotation_segments, in a time that does not grow with its dead rows.
//
// Every commit leaves a dead row sooner or later, and an old snapshot in any connection keeps them
// all in the index. So a backend whose scan has passed many records a checkpoint: the TIDs of the
// rows that a snapshot saw, and the transactions that had not ended for that snapshot. Any row that
// a later snapshot sees is one of the former, or was written by one of the latter. A SegmentId
// starts with the id of its writer, so those rows are in a few short ranges of the index.
//
// Rows that are copied from another database keep their ids. So there is no checkpoint on a logical
// replication subscriber, and one is valid only while at least one of its rows remains, which
// cannot be so after a model was emptied for a restore.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "extension/pg/index_scan.hpp"
#include "extension/storage/segment_id.hpp"

namespace connotation::storage {

enum SegmentColumn : std::uint8_t { kSegmentModel, kSegmentId, kSegmentFormat, kSegmentHeader };

struct ScanCheckpoint;

// `model_name` must outlive the scan. `snapshot` is an MVCC snapshot or SnapshotSelf.
class HeaderRowScan {
 public:
  HeaderRowScan(
      std::string_view model_name, Snapshot snapshot, LOCKMODE lock_mode = AccessShareLock,
      pg::OpenRelation::PredicateLocking locking = pg::OpenRelation::with_predicate_locks);

  // Advances to the next row, in no particular order. Returns false at the end of the scan.
  bool next();

  [[nodiscard]] pg::IndexScanCursor& row() { return row_; }
  [[nodiscard]] const pg::IndexScanCursor& row() const { return row_; }

 private:
  bool advance();
  bool fetch_next_known_row();
  bool start_next_range();
  void record_checkpoint() const;

  std::string_view model_name_;
  pg::ScanCondition model_condition_;
  SegmentId range_start_{};
  SegmentId range_end_{};
  pg::OpenRelation table_;
  pg::IndexScanCursor row_;
  std::shared_ptr<const ScanCheckpoint> checkpoint_;  // null for a scan of all the model's rows
  std::size_t next_known_row_ = 0;
  std::size_t next_range_ = 0;
  bool has_found_known_row_ = false;
};

// Registers the callbacks that discard checkpoints. Call once, when the module is loaded.
void register_checkpoint_invalidation();

}  // namespace connotation::storage
