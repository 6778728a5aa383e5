#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/format/merge_policy.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

using Sizes = std::vector<std::uint64_t>;

constexpr std::uint64_t kMegabyte = 1 << 20;

TEST(MergePolicy, SmallCommitMergesOnlyAFullTierAndSmallerSegments) {
  EXPECT_EQ(count_segments_to_merge({}, 100, 3), 0U);
  EXPECT_EQ(count_segments_to_merge(Sizes{100, 100, 1000, 1000}, 100, 3), 0U);
  EXPECT_EQ(count_segments_to_merge(Sizes{100, 100, 100, kMegabyte}, 100, 3), 3U);
  EXPECT_EQ(count_segments_to_merge(Sizes{100, 1000, 2000, 4000, kMegabyte}, 100, 3), 4U);
}

TEST(MergePolicy, TierOfLargeSegmentsIsFullBeforeTheFanIn) {
  EXPECT_EQ(count_segments_to_merge(Sizes(7, 4 * kMegabyte), 100, 32), 0U);
  EXPECT_EQ(count_segments_to_merge(Sizes(8, 4 * kMegabyte), 100, 32), 8U);
}

TEST(MergePolicy, LargeCommitMergesUpToAMultipleOfItsSize) {
  const Sizes sizes{kMegabyte, 2 * kMegabyte, 4 * kMegabyte};
  EXPECT_EQ(count_segments_to_merge(sizes, kMegabyte / 2, 32), 2U);
  EXPECT_EQ(count_segments_to_merge(sizes, kMegabyte, 32), 3U);
}

TEST(MergePolicy, MergesTemporarySegmentsOnlyInGroups) {
  Sizes sizes(6, kMegabyte);
  sizes.push_back(100 * kMegabyte);
  EXPECT_EQ(count_temporary_segments_to_merge(sizes, kMegabyte), 0U);
  sizes.insert(sizes.begin(), kMegabyte);
  EXPECT_EQ(count_temporary_segments_to_merge(sizes, kMegabyte), 7U);
}

// Simulates the worst case, in which no two commits share a feature and merging saves no space.
TEST(MergePolicy, SegmentCountAndWriteAmplificationAreLogarithmic) {
  constexpr int kCommits = 20000;
  constexpr std::size_t kFanIn = 32;
  Random random(1);
  for (const int max_exponent : {7, 14, 24}) {
    Sizes sizes;
    std::uint64_t committed_bytes = 0;
    std::uint64_t written_bytes = 0;
    for (int commit = 0; commit < kCommits; ++commit) {
      const std::uint64_t size = std::uint64_t{1} << random.draw_integer(7, max_exponent);
      const auto end =
          sizes.begin() + static_cast<std::ptrdiff_t>(count_segments_to_merge(sizes, size, kFanIn));
      const std::uint64_t merged = std::accumulate(sizes.begin(), end, size);
      sizes.erase(sizes.begin(), end);
      sizes.insert(std::lower_bound(sizes.begin(), sizes.end(), merged), merged);
      committed_bytes += size;
      written_bytes += merged;
      // Each factor of 8 in size is a tier.
      ASSERT_LE(sizes.size(), kFanIn * (1 + std::log2(sizes.back() / 128) / 3)) << commit;
    }
    const double growth_per_rewrite = is_small_commit(1 << max_exponent) ? kFanIn / 4.0 : 1.5;
    EXPECT_LT(written_bytes / committed_bytes,
              1 + std::log(kCommits) / std::log(growth_per_rewrite))
        << max_exponent;
  }
}

}  // namespace
}  // namespace connotation::testing_model
