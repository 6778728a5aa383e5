// Scans of a table through its primary key index, without the planner or the executor.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "extension/pg/relation.hpp"

namespace connotation::pg {

// A scan key. The i-th condition of a scan applies to the i-th column of the primary key, or to the
// last one if there are fewer.
struct ScanCondition {
  StrategyNumber strategy;
  RegProcedure comparison_function;
  Datum value;
};

ScanCondition make_equal_condition(std::string_view text);

ScanCondition make_equal_condition(std::int64_t value);
ScanCondition make_at_least_condition(std::int64_t value);

// These point to `id`, without copying it.
ScanCondition make_equal_condition(const pg_uuid_t& id);
ScanCondition make_at_least_condition(const pg_uuid_t& id);
ScanCondition make_at_most_condition(const pg_uuid_t& id);

// Identifies a version of a row until the table is rewritten. VACUUM lets a TID alone be reused.
struct RowVersion {
  BlockNumber block;
  OffsetNumber offset;
  TransactionId xmin;

  bool operator==(const RowVersion&) const = default;
};

// Iterates in primary key order over the rows that match the conditions and are visible to the
// snapshot. Column numbers are zero-based.
class IndexScanCursor {
 public:
  enum ScanMode : std::uint8_t { heap_tuples, index_only };

  IndexScanCursor(OpenRelation& table, Snapshot snapshot,
                  std::initializer_list<ScanCondition> conditions, ScanMode mode = heap_tuples);
  IndexScanCursor(const IndexScanCursor&) = delete;
  IndexScanCursor& operator=(const IndexScanCursor&) = delete;
  ~IndexScanCursor() noexcept(false);

  // Restarts the scan with other conditions.
  void restart(std::initializer_list<ScanCondition> conditions);

  // Advances to the next row. Returns false at the end of the scan.
  bool next(ScanDirection direction = ForwardScanDirection);

  // Makes `version` the current row, without affecting next(). Returns false if it is not visible.
  bool fetch(const RowVersion& version);

  // The number of row versions that were visited but not visible.
  [[nodiscard]] std::size_t skipped_row_count() const { return skipped_row_count_; }

  // Replaces next() in an index_only scan. Returns the TID and key column `column` of the next
  // index entry, which may belong to a dead row. The column's type must be pass-by-value.
  std::optional<std::pair<ItemPointerData, Datum>> next_index_entry(int column);

  // Return a column of the current row, valid until the cursor moves. operator[] throws if it
  // is NULL.
  [[nodiscard]] std::optional<Datum> get_nullable(int column) const;
  [[nodiscard]] Datum operator[](int column) const {
    CONNOTATION_ASSERT(column >= 0 && column < slot_->tts_nvalid);
    if (slot_->tts_isnull[column]) [[unlikely]] {
      throw_null_column(column);
    }
    return slot_->tts_values[column];
  }

  [[nodiscard]] ItemPointerData get_tid() const { return slot_->tts_tid; }
  [[nodiscard]] RowVersion get_version() const;

  // Returns the stored bytes of the current row after the fixed tuple header. Equal images imply
  // equal rows.
  [[nodiscard]] std::string get_row_image() const;

  // Whether `snapshot` sees the current row. Unlike a scan under it, this takes no predicate lock.
  [[nodiscard]] bool is_visible_to(Snapshot snapshot) const;

  // Whether another transaction, committed or in progress, has deleted the current row.
  [[nodiscard]] bool is_being_deleted() const;

  // Locks the current row without waiting. Returns false if another transaction has deleted or
  // locked it. The columns cannot be read afterwards.
  bool try_lock();

  // Deletes the current row without waiting. Returns false if another transaction has deleted or
  // locked it.
  bool try_delete();

  // Deletes the current row. The caller must have excluded concurrent changes to it; a row lock is
  // waited for.
  void remove();

 private:
  [[noreturn]] void throw_null_column(int column) const;

  // Both may raise.
  void begin_scan(int key_count);
  bool accept_fetched_row(bool was_found);

  OpenRelation& table_;
  Snapshot snapshot_;
  ScanMode mode_;
  Relation index_ = nullptr;
  IndexScanDesc scan_ = nullptr;
  TupleTableSlot* slot_ = nullptr;
  BlockNumber block_count_ = 0;  // read by fetch()
  std::size_t skipped_row_count_ = 0;
};

}  // namespace connotation::pg
