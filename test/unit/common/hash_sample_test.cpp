#include <gmock/gmock.h>
#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/common/hash_sample.hpp"

namespace connotation {
namespace {

// Each value is its own hash and size.
std::vector<std::size_t> sample_values(const std::vector<std::size_t>& values,
                                       std::size_t max_count, std::size_t max_bytes) {
  HashSample<std::size_t> sample(max_count, max_bytes);
  for (const std::size_t value : values) {
    sample.add(value, value, [&] { return value; });
  }
  return std::move(sample).take_values();
}

TEST(HashSample, KeepsSmallestDistinctHashesInAnyOrder) {
  std::vector<std::size_t> values{1, 2, 2, 4, 7, 9};
  do {
    ASSERT_THAT(sample_values(values, 3, 100), testing::ElementsAre(1, 2, 4));
    ASSERT_THAT(sample_values(values, 100, 6), testing::ElementsAre(1, 2));
  } while (std::next_permutation(values.begin(), values.end()));
}

}  // namespace

}  // namespace connotation
