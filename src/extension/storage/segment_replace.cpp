#include "extension/storage/segment_replace.hpp"

#include <algorithm>

#include "core/common/assert.hpp"
#include "core/common/ranges.hpp"
#include "extension/storage/erasure.hpp"
#include "extension/storage/erasure_queue.hpp"
#include "extension/storage/model_reader.hpp"
#include "extension/storage/page_table.hpp"
#include "extension/storage/pending_flush.hpp"
#include "extension/storage/segment_table.hpp"
#include "extension/storage/serialization_check.hpp"
#include "extension/storage/settings_table.hpp"

namespace connotation::storage {
namespace {

using SegmentPredicate = std::function<bool(const SegmentScan&)>;

// A transaction snapshot would keep seeing a segment that another transaction has merged away, and
// the transaction must not delete a segment that it cannot see.
std::vector<SegmentId> list_current_segments(const MaintenanceLock& lock,
                                             const SegmentPredicate& predicate) {
  const auto list_ids = [&] {
    std::vector<SegmentId> ids;
    for (SegmentScan scan(lock.model_name(), GetActiveSnapshot()); scan.next();) {
      if (predicate(scan)) {
        ids.push_back(scan.id());
      }
    }
    return ids;
  };
  // The order of a scan depends on its snapshot.
  return read_checking_latest(lock.model_name(), list_ids, [](const auto& a, const auto& b) {
    return std::is_permutation(a.begin(), a.end(), b.begin(), b.end());
  });
}

void write_fitted_segment(const MaintenanceLock& lock, const Settings& settings,
                          EntryStream& entries, const Totals& fit_totals) {
  Totals totals(settings.labels.size());
  totals.copy_fit(fit_totals);
  write_segment(lock, settings, entries, totals);
}

}  // namespace

EntryStreamPtr select_columns(EntryStreamPtr entries, bool fitted) {
  return transform_stream(std::move(entries), [fitted](SparseRow row, SparseRowWriter& output) {
    for (SparseRowReader reader(row); reader.next();) {
      if (is_fitted_column(reader.column()) == fitted) {
        output.add(reader.column(), reader.value());
      }
    }
  });
}

std::vector<SegmentId> flush_and_list_segments(const ExclusiveModelLock& lock) {
  flush_pending_updates(lock);
  return list_current_segments(lock, [](const SegmentScan& /*scan*/) { return true; });
}

void delete_segments(const MaintenanceLock& lock, const std::vector<SegmentId>& ids) {
  CONNOTATION_ASSERT(lock.is_held());
  for (SegmentScan scan(lock.model_name(), SnapshotSelf, RowExclusiveLock); scan.next();) {
    if (const SegmentId id = scan.id(); ranges::find(ids, id) != ids.end()) {
      scan.row().remove();  // waits for a transaction that is redacting the pages
      delete_pages(id);
    }
  }
}

void delete_all_segments(const ExclusiveModelLock& lock) {
  delete_segments(lock, flush_and_list_segments(lock));
  delete_erasure_requests(lock);
  invalidate_config(lock.model_name());  // it may have had legacy counts
}

void write_model(const ExclusiveModelLock& lock, const Settings& settings, const Totals& totals,
                 const std::function<EntryStreamPtr()>& make_entries) {
  Totals count_totals = totals;
  count_totals.clear_fit();
  write_segment(lock, settings, *select_columns(make_entries(), false), count_totals);
  if (totals.is_fitted()) {
    write_fitted_segment(lock, settings, *select_columns(make_entries(), true), totals);
  }
}

void delete_fitted_weights(const MaintenanceLock& lock) {
  const auto is_fitted = [&](const SegmentScan& scan) {
    return scan.read_header(lock.config()->settings()).totals.is_fitted();
  };
  delete_segments(lock, list_current_segments(lock, is_fitted));
}

void replace_fitted_weights(const MaintenanceLock& lock, const FittedWeights& fitted) {
  delete_fitted_weights(lock);
  Totals totals;
  fitted.copy_to(totals);
  write_fitted_segment(lock, lock.config()->settings(), *fitted.weights.entries(), totals);
  // The weights include the features that others have untrained since the counts were read.
  schedule_erasure(lock).add_all_keys();
}

void trim_fitted_weights(const MaintenanceLock& lock) {
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  const ModelReader reader(lock.model_name());
  for (const SegmentHeader& segment :
       list_segments(lock.model_name(), reader.config()->settings())) {
    if (segment.totals.is_fitted()) {
      const FittedWeights trimmed{SortedRun(*select_columns(reader.entries(), true)),
                                  segment.totals.fit_parameters, segment.totals.embedding_set_name,
                                  segment.totals.fit_summary};
      if (trimmed.weights.size().entries < segment.size.entries) {
        replace_fitted_weights(lock, trimmed);
      }
    }
  }
}

}  // namespace connotation::storage
