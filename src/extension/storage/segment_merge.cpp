#include "extension/storage/segment_merge.hpp"

#include <algorithm>
#include <numeric>

#include "core/common/assert.hpp"
#include "core/common/ranges.hpp"
#include "core/format/merge_policy.hpp"
#include "extension/backend/training_gucs.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/corruption.hpp"
#include "extension/storage/erasure.hpp"
#include "extension/storage/page_table.hpp"
#include "extension/storage/segment_table.hpp"
#include "extension/storage/settings_table.hpp"

namespace connotation::storage {
namespace {

// Returns, smallest first, the count segments that the active snapshot sees and that no other
// transaction is merging. Merging an invisible one would expose its counts to this transaction.
// Only temporary segments can be merged into a temporary `target`, and only those of its `origin`.
std::vector<SegmentHeader> list_merge_candidates(const ModelLock& lock, const Settings& settings,
                                                 Persistence target, CountOrigin origin) {
  std::vector<SegmentHeader> segments;
  for (SegmentScan scan(lock.model_name(), SnapshotSelf); scan.next();) {
    if ((target == Persistence::permanent || scan.id().is_temporary()) &&
        scan.row().is_visible_to(GetActiveSnapshot()) && !scan.row().is_being_deleted()) {
      segments.push_back(scan.read_header(settings));
    }
  }
  std::erase_if(segments, [&](const SegmentHeader& segment) {
    return segment.totals.is_fitted() || is_from_table(segment.origin) != is_from_table(origin);
  });
  std::sort(segments.begin(), segments.end(), [](const SegmentHeader& a, const SegmentHeader& b) {
    return a.size.bytes < b.size.bytes;
  });
  return segments;
}

std::vector<std::uint64_t> get_segment_sizes(std::span<const SegmentHeader> segments) {
  std::vector<std::uint64_t> sizes(segments.size());
  std::transform(segments.begin(), segments.end(), sizes.begin(),
                 [](const SegmentHeader& segment) { return segment.size.bytes; });
  return sizes;
}

// Returns the `segments` whose header this transaction deleted, which makes it their owner.
std::vector<SegmentHeader> try_delete_headers(const ModelLock& lock,
                                              std::span<const SegmentHeader> segments) {
  std::vector<SegmentHeader> deleted;
  if (segments.empty()) {
    return deleted;
  }
  for (SegmentScan scan(lock.model_name(), SnapshotSelf, RowExclusiveLock); scan.next();) {
    const auto segment = ranges::find(segments, scan.id(), &SegmentHeader::id);
    if (segment != segments.end() && scan.row().try_delete()) {
      deleted.push_back(*segment);
    }
  }
  return deleted;
}

// Whether the active snapshot sees a count segment other than `inputs`.
bool has_other_count_segment(const ModelLock& lock, const Settings& settings,
                             std::span<const SegmentHeader> inputs) {
  for (SegmentScan scan(lock.model_name(), GetActiveSnapshot(), AccessShareLock,
                        pg::OpenRelation::without_predicate_locks);
       scan.next();) {
    if (ranges::find(inputs, scan.id(), &SegmentHeader::id) == inputs.end() &&
        !scan.read_header(settings).totals.is_fitted()) {
      return true;
    }
  }
  return false;
}

void merge_segments(const ModelLock& lock, const Settings& settings,
                    std::span<const SegmentHeader> segments, SegmentDelta delta,
                    Persistence persistence, PageLayout layout) {
  std::vector<EntryStreamPtr> streams;
  std::optional<ContentId> content;  // set if the merge adds nothing
  if (delta.entries != nullptr) {
    streams.push_back(std::move(delta.entries));
  } else {
    content.emplace();
  }
  Totals totals(settings.labels.size());
  totals.add(delta.totals);
  const std::vector<SegmentHeader> inputs = try_delete_headers(lock, segments);
  for (const SegmentHeader& segment : inputs) {
    streams.push_back(read_segment(segment, SnapshotSelf));
    read_stored(segment, [&] { totals.add(segment.totals); });
    delta.origin = std::max(delta.origin, segment.origin);
    if (content) {
      *content += segment.content;
    }
  }
  // Counts that cancel here can hold the only text of a feature that another segment counts in a
  // redacted entry, if the feature was erased and then trained again.
  const ZeroSumPolicy policy = inputs.empty() || has_other_count_segment(lock, settings, inputs)
                                   ? ZeroSumPolicy::keep_text
                                   : ZeroSumPolicy::omit;
  write_segment(lock, settings, *merge_streams(std::move(streams), policy), totals, persistence,
                delta.origin, layout, content);
  for (const SegmentHeader& segment : inputs) {
    delete_pages(segment.id);
  }
}

}  // namespace

SegmentDelta SegmentDelta::take_from(CountAccumulator& accumulator, CountOrigin origin) {
  const std::uint64_t bytes = accumulator.counts().estimate_encoded_bytes();
  return {accumulator.counts().drain(), accumulator.take_totals(), bytes, origin};
}

SegmentDelta SegmentDelta::read_from(BulkCounter& counter, CountOrigin origin) {
  return {counter.entries(), counter.totals(), counter.estimate_encoded_bytes(), origin};
}

void append_segment(const ModelLock& lock, SegmentDelta delta, Persistence persistence) {
  const pg::TempMemoryContext temp_context;
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  // Not lock.config(): the segments can have labels that were added since the lock was taken.
  const ModelConfigPtr config = find_model_config(lock);
  CONNOTATION_ASSERT(config != nullptr);
  schedule_erasure(lock);
  std::vector<SegmentHeader> segments =
      list_merge_candidates(lock, config->settings(), persistence, delta.origin);
  const auto first_permanent =
      std::stable_partition(segments.begin(), segments.end(),
                            [](const SegmentHeader& segment) { return segment.id.is_temporary(); });
  const std::vector<std::uint64_t> temporary_sizes =
      get_segment_sizes({segments.begin(), first_permanent});
  const std::uint64_t new_bytes =
      std::accumulate(temporary_sizes.begin(), temporary_sizes.end(), delta.estimated_bytes);
  const std::size_t merge_count =
      persistence == Persistence::temporary
          ? count_temporary_segments_to_merge(temporary_sizes, delta.estimated_bytes)
          : temporary_sizes.size() +
                count_segments_to_merge(get_segment_sizes({first_permanent, segments.end()}),
                                        new_bytes, backend::get_merge_fan_in());
  if (merge_count > 0 || !delta.empty()) {
    merge_segments(lock, config->settings(), std::span(segments).first(merge_count),
                   std::move(delta), persistence,
                   is_small_commit(new_bytes) ? PageLayout::dictionary : PageLayout::standard);
  }
}

void merge_all_segments(const MaintenanceLock& lock) {
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  const Settings& settings = lock.config()->settings();
  for (const CountOrigin origin : {CountOrigin::direct, CountOrigin::table_change}) {
    const std::vector<SegmentHeader> segments =
        list_merge_candidates(lock, settings, Persistence::permanent, origin);
    if (segments.size() > 1) {
      merge_segments(lock, settings, segments, {nullptr, {}, 0, origin}, Persistence::permanent,
                     PageLayout::standard);
    }
  }
}

}  // namespace connotation::storage
