#include "extension/operations/count_origin.hpp"

#include "extension/operations/bulk_untrain.hpp"
#include "extension/operations/segment_sums.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/erasure.hpp"
#include "extension/storage/segment_replace.hpp"

namespace connotation::operations {

using storage::CountOrigin;

OriginSummary summarize_origins(std::string_view model_name, const Settings& settings) {
  OriginSummary summary{.table_totals = Totals(settings.labels.size())};
  summary.has_unknown_origin = settings.has_legacy_counts;  // also from an export of 0.1.0
  for (const SegmentHeader& segment : storage::list_segments(model_name, settings)) {
    if (is_from_table(segment.origin)) {
      summary.table_totals.add(segment.totals);
    } else {
      summary.direct_text_count += segment.totals.texts();
    }
    summary.has_starter = summary.has_starter || segment.totals.has_starter;
    summary.has_table_scan = summary.has_table_scan || segment.origin == CountOrigin::table_scan;
    summary.has_unknown_origin |=
        segment.origin == CountOrigin::unknown && !segment.totals.is_fitted();
    summary.is_fitted = summary.is_fitted || segment.totals.is_fitted();
  }
  return summary;
}

OriginSummary summarize_origins(const storage::ExclusiveModelLock& lock) {
  storage::flush_and_list_segments(lock);
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  return summarize_origins(lock.model_name(), lock.config()->settings());
}

void replace_table_counts(const storage::ExclusiveModelLock& lock, BulkCounter& table_counts) {
  storage::flush_and_list_segments(lock);
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  const SegmentsByOrigin segments = list_segments_by_origin(lock);
  if (!segments.table.empty()) {
    // While no table was attached, connotation_untrain could subtract a table's texts.
    if (has_negative_count(*sum_entries(segments.direct, nullptr))) {
      keep_positive_counts(lock, segments.direct, nullptr);
    }
    delete_listed_segments(lock, segments.table);
    storage::schedule_erasure(lock).add_all_keys();
  }
  storage::write_segment(lock, lock.config()->settings(), *table_counts.entries(),
                         table_counts.totals(), storage::Persistence::permanent,
                         CountOrigin::table_scan);
}

void subtract_legacy_table_counts(const storage::ExclusiveModelLock& lock,
                                  BulkCounter& table_counts) {
  storage::flush_and_list_segments(lock);
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  SegmentsByOrigin segments = list_segments_by_origin(lock);
  segments.direct.insert(segments.direct.end(), segments.table.begin(), segments.table.end());
  keep_positive_counts(lock, segments.direct, &table_counts);
}

}  // namespace connotation::operations
