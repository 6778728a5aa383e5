#include "extension/operations/maintenance.hpp"

#include "core/format/feature_removal.hpp"
#include "extension/operations/trigger_checks.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/erasure.hpp"
#include "extension/storage/pending_flush.hpp"
#include "extension/storage/segment_merge.hpp"
#include "extension/storage/segment_replace.hpp"

namespace connotation::operations {

std::int64_t prune_model(const Model& model, std::int64_t min_count) {
  const auto lock = model.lock<storage::ExclusiveModelLock>();
  check_not_auto_trained(lock, "prune");
  const std::vector<storage::SegmentId> old_segments = storage::flush_and_list_segments(lock);
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  const storage::ModelReader reader = model.make_reader();
  const auto is_rare = [&](SparseRow row) {
    SparseRowReader columns(row);
    columns.next();
    return !is_count_independent_column(columns.column()) &&
           get_total_count(row) < static_cast<double>(min_count);
  };

  Totals totals = reader.totals();
  std::int64_t pruned_count = 0;
  for (const EntryStreamPtr entries = reader.entries();
       const FeatureEntry* entry = entries->next();) {
    if (is_rare(entry->row)) {
      ++pruned_count;
      for (SparseRowReader row(entry->row); row.next() && row.column() <= kAllTextsLabel;) {
        totals.get_label(row.column()).tokens -= row.value();
      }
    }
  }
  if (pruned_count == 0) {
    return 0;
  }
  totals.has_unpruned_counts &= totals.pruned;  // only the first pruning sees complete counts
  totals.pruned = true;
  storage::write_model(lock, reader.config()->settings(), totals,
                       [&] { return remove_features(reader.entries(), is_rare); });
  storage::delete_segments(lock, old_segments);
  return pruned_count;
}

void compact_model(const Model& model) {
  const auto lock = model.lock<storage::MaintenanceLock>();
  storage::flush_pending_updates(lock);
  storage::merge_all_segments(lock);
  storage::trim_fitted_weights(lock);
  // 0.1.0 left untrained features readable, also in segments that were skipped above.
  storage::schedule_erasure(lock).add_all_keys();
}

}  // namespace connotation::operations
