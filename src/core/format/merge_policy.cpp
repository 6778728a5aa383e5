#include "core/format/merge_policy.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>

#include "core/common/assert.hpp"

namespace connotation {
namespace {

// A tier is a set of segments whose sizes are within a factor of kTierRatio. To bound commit
// latency, it is full before it reaches the fan-in if it has kTierBytes and kMinTierSegments.
constexpr std::uint64_t kTierRatio = 8;
constexpr std::uint64_t kTierBytes = 8 << 20;
constexpr std::uint64_t kMinTierSegments = 8;

// A large commit does not wait for a full tier, so that bulk training leaves few segments. It
// merges a segment once the smaller ones total 1 / kSizeRatio of its size, up to
// kMaxWriteAmplification times its own size.
constexpr std::uint64_t kSizeRatio = 2;
constexpr std::uint64_t kMaxWriteAmplification = 8;

// Temporary segments are merged only in groups of at least this many.
constexpr std::size_t kMinTemporaryMergeCount = 7;

// Applies kSizeRatio, given that the merged segments and the new one may total at most `max_bytes`.
std::size_t count_mergeable_segments(std::span<const std::uint64_t> ascending_sizes,
                                     std::uint64_t new_bytes, std::uint64_t max_bytes) {
  CONNOTATION_ASSERT(std::is_sorted(ascending_sizes.begin(), ascending_sizes.end()));
  std::size_t merge_count = 0;
  std::uint64_t total_bytes = new_bytes;
  for (std::size_t i = 0;
       i < ascending_sizes.size() && total_bytes + ascending_sizes[i] <= max_bytes; ++i) {
    if (ascending_sizes[i] <= kSizeRatio * total_bytes) {
      merge_count = i + 1;
    }
    total_bytes += ascending_sizes[i];
  }
  return merge_count;
}

// Returns the number of segments up to the end of the smallest full tier, or 0 if there is none.
std::size_t count_segments_through_full_tier(std::span<const std::uint64_t> ascending_sizes,
                                             std::uint64_t fan_in) {
  std::size_t merge_count = 0;
  std::size_t tier_start = 0;
  for (std::size_t i = 0; i < ascending_sizes.size(); ++i) {
    const std::uint64_t size = std::max<std::uint64_t>(ascending_sizes[i], 1);
    while (ascending_sizes[tier_start] < size / kTierRatio) {
      ++tier_start;
    }
    if (i + 1 - tier_start >= std::min(fan_in, std::max(kTierBytes / size, kMinTierSegments))) {
      merge_count = i + 1;
    } else if (merge_count > 0) {
      break;
    }
  }
  return merge_count;
}

}  // namespace

std::size_t count_segments_to_merge(std::span<const std::uint64_t> ascending_sizes,
                                    std::uint64_t new_bytes, std::size_t fan_in) {
  const std::size_t tier_count = count_segments_through_full_tier(ascending_sizes, fan_in);
  return is_small_commit(new_bytes)
             ? tier_count
             : std::max(tier_count, count_mergeable_segments(ascending_sizes, new_bytes,
                                                             kMaxWriteAmplification * new_bytes));
}

std::size_t count_temporary_segments_to_merge(std::span<const std::uint64_t> ascending_sizes,
                                              std::uint64_t new_bytes) {
  const std::size_t merge_count = count_mergeable_segments(
      ascending_sizes, new_bytes, std::numeric_limits<std::uint64_t>::max());
  return merge_count < kMinTemporaryMergeCount ? 0 : merge_count;
}

}  // namespace connotation
