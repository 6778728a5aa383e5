// Appends counts to a model, with size-tiered compaction of its segments.
//
// A transaction merges a segment only if it can delete the header row without waiting. So nothing
// here waits for another transaction or causes a serialization failure.
#pragma once

#include "core/format/entry_stream.hpp"
#include "core/format/totals.hpp"
#include "core/training/bulk_counter.hpp"
#include "core/training/count_accumulator.hpp"
#include "extension/storage/count_origin.hpp"
#include "extension/storage/model_lock.hpp"
#include "extension/storage/segment_id.hpp"

namespace connotation::storage {

// Counts to append.
struct SegmentDelta {
  EntryStreamPtr entries;
  Totals totals;
  std::uint64_t estimated_bytes = 0;  // of `entries` when stored
  CountOrigin origin = CountOrigin::direct;

  // Leaves `accumulator` empty.
  static SegmentDelta take_from(CountAccumulator& accumulator,
                                CountOrigin origin = CountOrigin::direct);

  // `counter` must outlive the result.
  static SegmentDelta read_from(BulkCounter& counter, CountOrigin origin = CountOrigin::direct);

  // Untraining a text whose features were all pruned has no entries, but changes the totals.
  [[nodiscard]] bool empty() const { return estimated_bytes == 0 && totals.is_zero(); }
};

// Stores `delta`, merged with the segments of the same origin that the merge policy selects. A
// permanent segment also merges in all temporary ones of that origin, so a transaction must append
// one after its last temporary segment.
void append_segment(const ModelLock& lock, SegmentDelta delta,
                    Persistence persistence = Persistence::permanent);

// Merges all count segments that no other transaction is merging, into one for each origin.
void merge_all_segments(const MaintenanceLock& lock);

}  // namespace connotation::storage
