#include "extension/storage/segment_rewrite.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "core/classifier/relabel.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/corruption.hpp"
#include "extension/storage/erasure.hpp"
#include "extension/storage/erasure_queue.hpp"
#include "extension/storage/page_table.hpp"
#include "extension/storage/segment_replace.hpp"
#include "extension/storage/segment_table.hpp"

namespace connotation::storage {
namespace {

// Returns `entries` with empty rows.
EntryStreamPtr strip_rows(EntryStreamPtr entries) {
  return make_callback_stream(
      [entries = std::shared_ptr(std::move(entries))](FeatureEntry& output) {
        const FeatureEntry* const entry = entries->next();
        if (entry != nullptr) {
          output = {.key = entry->key, .type = entry->type, .text = entry->text, .row = {}};
        }
        return entry != nullptr;
      });
}

// Writes the sum of the count segments that come from a table, or of the others.
void rewrite_counts(const ExclusiveModelLock& target, const SegmentRewrite& rewrite,
                    std::span<const SegmentHeader> segments, bool from_table) {
  std::vector<EntryStreamPtr> streams;
  Totals totals(rewrite.count_ids.size());
  std::optional<CountOrigin> origin;
  for (const SegmentHeader& segment : segments) {
    if (segment.totals.is_fitted()) {
      continue;
    }
    EntryStreamPtr entries = read_segment(segment, GetActiveSnapshot());
    if (is_from_table(segment.origin) == from_table) {
      read_stored(segment, [&] { totals.add(segment.totals); });
      origin = std::max(origin.value_or(segment.origin), segment.origin);
    } else {
      // An entry that is about to be omitted can hold the only text of a redacted one.
      entries = strip_rows(std::move(entries));
    }
    streams.push_back(std::move(entries));
  }
  if (origin) {
    write_segment(target, rewrite.settings,
                  *relabel_entries(merge_streams(std::move(streams)), rewrite.count_ids),
                  relabel_totals(rewrite.settings, totals, rewrite.count_ids),
                  Persistence::permanent, *origin);
  }
}

}  // namespace

void rewrite_segments(const ExclusiveModelLock& source, const ExclusiveModelLock& target,
                      const SegmentRewrite& rewrite) {
  const std::vector<SegmentId> old_ids = flush_and_list_segments(source);
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  const std::vector<SegmentHeader> segments =
      list_segments(source.model_name(), source.config()->settings());
  for (const bool from_table : {false, true}) {
    rewrite_counts(target, rewrite, segments, from_table);
  }
  for (const SegmentHeader& segment : segments) {
    if (segment.totals.is_fitted() && rewrite.fit_ids) {
      write_segment(target, rewrite.settings,
                    *relabel_entries(read_segment(segment, GetActiveSnapshot()), *rewrite.fit_ids),
                    relabel_totals(rewrite.settings, segment.totals, *rewrite.fit_ids));
    }
  }
  delete_segments(source, old_ids);
  // This covers the keys that were scheduled or queued for `source`.
  schedule_erasure(target).add_all_keys();
  delete_erasure_requests(source);
}

}  // namespace connotation::storage
