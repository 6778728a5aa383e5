#include "extension/operations/segment_sums.hpp"

#include <algorithm>
#include <bitset>
#include <utility>

#include "extension/operations/bulk_untrain.hpp"
#include "extension/storage/page_table.hpp"
#include "extension/storage/segment_replace.hpp"

namespace connotation::operations {

SegmentsByOrigin list_segments_by_origin(const storage::ExclusiveModelLock& lock) {
  SegmentsByOrigin segments;
  for (SegmentHeader& segment :
       storage::list_segments(lock.model_name(), lock.config()->settings())) {
    if (segment.totals.is_fitted()) {
      segments.fitted = std::move(segment);
    } else {
      auto& list = is_from_table(segment.origin) ? segments.table : segments.direct;
      list.push_back(std::move(segment));
    }
  }
  return segments;
}

void delete_listed_segments(const storage::ExclusiveModelLock& lock,
                            std::span<const SegmentHeader> segments) {
  std::vector<storage::SegmentId> ids;
  for (const SegmentHeader& segment : segments) {
    ids.push_back(segment.id);
  }
  storage::delete_segments(lock, ids);
}

EntryStreamPtr sum_entries(std::span<const SegmentHeader> segments, BulkCounter* subtrahend) {
  std::vector<EntryStreamPtr> streams;
  for (const SegmentHeader& segment : segments) {
    streams.push_back(storage::read_segment(segment, GetActiveSnapshot()));
  }
  if (subtrahend != nullptr) {
    streams.push_back(negate_entries(subtrahend->entries()));
  }
  return merge_streams(std::move(streams));
}

Totals sum_totals(const storage::ModelLock& lock, std::span<const SegmentHeader> segments,
                  BulkCounter* subtrahend) {
  Totals totals(lock.config()->labels().size());
  for (const SegmentHeader& segment : segments) {
    totals.add(segment.totals);
  }
  if (subtrahend != nullptr) {
    totals.add(negate_totals(subtrahend->totals()));
  }
  return totals;
}

void keep_positive_counts(const storage::ExclusiveModelLock& lock,
                          std::span<const SegmentHeader> segments, BulkCounter* subtrahend) {
  Totals totals = sum_totals(lock, segments, subtrahend);
  std::vector<std::int64_t> token_counts(kColumnsPerBlock);
  const SortedRun counts(*transform_stream(
      sum_entries(segments, subtrahend), [&](SparseRow row, SparseRowWriter& output) {
        std::bitset<kColumnsPerBlock> has_count;
        for (SparseRowReader reader(row); reader.next();) {
          const LabelId label = get_column_label(reader.column());
          if (reader.value() > 0 && get_column_block(reader.column()) == ColumnBlock::count) {
            has_count[label] = true;
            token_counts.at(label) += reader.value();
          }
          if (reader.value() > 0 && has_count[label]) {
            output.add(reader.column(), reader.value());
          }
        }
      }));
  totals.for_each_label([&](LabelId label, LabelTotals& label_totals) {
    const std::int64_t tokens = token_counts[label];
    // Pruning can leave a label its texts but no token.
    label_totals = tokens > 0 || totals.pruned
                       ? LabelTotals{std::max<std::int64_t>(label_totals.texts, tokens > 0 ? 1 : 0),
                                     tokens, std::max<std::int64_t>(label_totals.extra_weight, 0)}
                       : LabelTotals();
  });
  delete_listed_segments(lock, segments);
  if (!totals.empty()) {
    storage::write_segment(lock, lock.config()->settings(), *counts.entries(), totals);
  }
}

}  // namespace connotation::operations
