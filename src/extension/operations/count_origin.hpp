// Replaces the counts that a model got from its source tables, and keeps its other training.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/training/bulk_counter.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::operations {

struct OriginSummary {
  std::int64_t direct_text_count = 0;
  Totals table_totals;
  bool has_table_scan = false;      // whether existing rows were counted, and not only changes
  bool has_unknown_origin = false;  // included in direct_text_count
  bool has_starter = false;
  bool is_fitted = false;

  // Whether the direct counts may include those of a table that 0.1.0 auto-trained from.
  [[nodiscard]] bool may_hide_table_counts() const { return has_unknown_origin && !has_table_scan; }
};

// Reads the segment headers under the active snapshot, so it omits pending updates.
OriginSummary summarize_origins(std::string_view model_name, const Settings& settings);

// Flushes the transaction's pending updates first.
OriginSummary summarize_origins(const storage::ExclusiveModelLock& lock);

void replace_table_counts(const storage::ExclusiveModelLock& lock, BulkCounter& table_counts);

// For a model that 0.1.0 auto-trained, whose counts do not record their origin. Deletes those that
// `table_counts` explains, and keeps the rest as direct training.
void subtract_legacy_table_counts(const storage::ExclusiveModelLock& lock,
                                  BulkCounter& table_counts);

}  // namespace connotation::operations
