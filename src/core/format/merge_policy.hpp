// The size-tiered compaction policy of the LSM tree: selects the segments that a commit merges.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace connotation {

// Whether a commit has the counts of only a few texts. Such commits are merged as rarely, and
// stored as densely, as reading allows, because their counts are many times the size of the texts.
constexpr bool is_small_commit(std::uint64_t new_bytes) { return new_bytes < (64 << 10); }

// Returns how many of the smallest segments to merge with a new segment of `new_bytes`.
// `ascending_sizes` holds the sizes of the existing segments in bytes. They are merged once
// `fan_in` have similar sizes, so each count is rewritten about log(n) / log(fan_in) times in n
// commits.
std::size_t count_segments_to_merge(std::span<const std::uint64_t> ascending_sizes,
                                    std::uint64_t new_bytes, std::size_t fan_in);

// The same for the temporary segments of a long transaction. The commit rewrites all of them, so
// they are merged only to limit their number.
std::size_t count_temporary_segments_to_merge(std::span<const std::uint64_t> ascending_sizes,
                                              std::uint64_t new_bytes);

}  // namespace connotation
