// Reads a whole model under the active snapshot, bypassing the cache.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "core/format/sorted_run.hpp"
#include "extension/storage/segment_table.hpp"

namespace connotation::storage {

// The sum of the model's segments and the transaction's pending updates.
class ModelReader {
 public:
  explicit ModelReader(std::string_view model_name);

  [[nodiscard]] const ModelConfigPtr& config() const { return config_; }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] const RunSize& size() const { return size_; }

  // Applies remove_features() to those that have no count left. This object and the active snapshot
  // must outlive the stream.
  [[nodiscard]] EntryStreamPtr entries() const;

  void exclude_fitted_weights();

 private:
  ModelConfigPtr config_;
  std::vector<SegmentHeader> segments_;
  std::optional<SortedRun> pending_counts_;
  Totals totals_;
  RunSize size_;
};

// Returns the totals under a new statement snapshot. Throws SQLSTATE 40001 if the latest totals
// differ in `empty()` or `has_starter`.
Totals read_current_totals(const MaintenanceLock& lock);

}  // namespace connotation::storage
