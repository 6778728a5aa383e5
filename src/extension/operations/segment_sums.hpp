// Sums of some of a model's segments, as the active snapshot sees them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/training/bulk_counter.hpp"
#include "extension/storage/segment_table.hpp"

namespace connotation::operations {

using storage::SegmentHeader;

struct SegmentsByOrigin {
  std::vector<SegmentHeader> table;
  std::vector<SegmentHeader> direct;
  std::optional<SegmentHeader> fitted;
};

SegmentsByOrigin list_segments_by_origin(const storage::ExclusiveModelLock& lock);

void delete_listed_segments(const storage::ExclusiveModelLock& lock,
                            std::span<const SegmentHeader> segments);

// These return the sum of `segments`, minus `subtrahend` if it is not null.
EntryStreamPtr sum_entries(std::span<const SegmentHeader> segments, BulkCounter* subtrahend);
Totals sum_totals(const storage::ModelLock& lock, std::span<const SegmentHeader> segments,
                  BulkCounter* subtrahend);

// Replaces `segments` with one of direct training that has the positive part of that result. A
// count is negative where a text was subtracted that had never been added.
void keep_positive_counts(const storage::ExclusiveModelLock& lock,
                          std::span<const SegmentHeader> segments, BulkCounter* subtrahend);

}  // namespace connotation::operations
