// The table connotation_pending: training updates that their transaction has not yet flushed into a
// segment.
//
// They are rows of an unlogged table, so ordinary MVCC gives savepoints, cursors and parallel
// workers the right view. No transaction commits with pending rows. Each flush leaves a marker row,
// and scans run backward as far as the marker, so a long transaction does not rescan its dead rows.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/training/example.hpp"
#include "extension/pg/index_scan.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::storage {

// Returns the full top-level transaction id, or 0 if none is assigned.
std::int64_t get_transaction_id();

// False if the current transaction cannot have pending rows, as on a standby.
bool may_have_pending_rows();

void insert_pending_update(const ModelLock& lock, const TrainingUpdate& update);
void insert_flush_marker(const ModelLock& lock);

// Scans the current transaction's rows for one model, newest first.
class PendingScan {
 public:
  PendingScan(std::string_view model_name, Snapshot snapshot, LOCKMODE lock_mode = AccessShareLock);

  // Moves to the next update. After the last one, the current row is the flush marker, if any.
  bool next();
  [[nodiscard]] bool is_at_marker() const { return is_at_marker_; }

  // Increases with each row that a backend inserts.
  [[nodiscard]] std::int64_t sequence_number() const;

  // The update's text is valid until the scan moves.
  [[nodiscard]] TrainingUpdate read_update() const;

  void delete_row() { row_.remove(); }

 private:
  pg::OpenRelation table_;
  pg::IndexScanCursor row_;
  bool is_at_marker_ = false;
};

}  // namespace connotation::storage
