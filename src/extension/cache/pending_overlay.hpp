// The in-memory counts of the pending training updates that the active snapshot sees.
//
// Until they are flushed into a segment, a transaction's updates are rows of the pending table. The
// overlay lets that transaction classify with them: it tokenizes each row, and adds the counts both
// to its own accumulator, which serves cache misses, and to the model's feature table.
//
// The applied updates form a stack ordered by sequence number. A subtransaction rollback removes
// the newest updates, a flush removes all, and an older snapshot sees only the oldest. So if a
// snapshot sees an applied update, it also sees all earlier ones, and refresh() can stop its
// newest-first scan at the first applied update. Each update keeps its text, so that it can be
// subtracted after its row has become invisible.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/feature_table.hpp"
#include "core/training/count_accumulator.hpp"

namespace connotation::cache {

class PendingOverlay {
 public:
  explicit PendingOverlay(const ModelConfigPtr& config) : config_(config), accumulator_(config) {}

  // Synchronizes with the active snapshot, and applies the same changes to `feature_table`. Takes
  // time proportional to the number of updates added or removed. Returns whether there were any.
  bool refresh(std::string_view model_name, FeatureTable& feature_table);

  // Adds the pending counts of the feature `key` to the sparse row `row`.
  void add_to_row(std::uint64_t key, std::string& row);

  // Adds all pending counts to a newly loaded `feature_table`.
  void add_to_table(FeatureTable& feature_table) const;

  [[nodiscard]] bool empty() const { return applied_updates_.empty(); }
  [[nodiscard]] std::size_t size() const { return applied_updates_.size(); }
  [[nodiscard]] const Totals& totals() const { return accumulator_.totals(); }

 private:
  struct AppliedUpdate {
    std::int64_t sequence_number;
    std::string text;
    TrainingUpdate update;  // update.text is empty; apply_update sets it from `text`
  };

  // Adds (`sign` = 1) or subtracts (`sign` = -1) the counts of `applied`.
  static void apply_update(const AppliedUpdate& applied, int sign, CountAccumulator& accumulator,
                           FeatureTable& feature_table);
  [[nodiscard]] bool is_applied(std::int64_t sequence_number) const;

  ModelConfigPtr config_;
  CountAccumulator accumulator_;
  std::int64_t transaction_id_ = 0;             // at the last refresh()
  std::vector<AppliedUpdate> applied_updates_;  // oldest first
};

}  // namespace connotation::cache
