#include <gmock/gmock.h>
#include <algorithm>
#include <cstddef>
#include <random>
#include <vector>

#include "core/evaluation/facility_location.hpp"

namespace connotation {
namespace {

// The greedy algorithm, recomputing the whole objective for every item at every step.
std::vector<std::size_t> choose_exhaustively(const std::vector<float>& similarities,
                                             std::size_t size) {
  std::vector<std::size_t> chosen;
  while (chosen.size() < size) {
    std::vector<float> objectives(size, -1);
    for (std::size_t item = 0; item < size; ++item) {
      if (std::find(chosen.begin(), chosen.end(), item) != chosen.end()) {
        continue;
      }
      objectives[item] = 0;
      for (std::size_t other = 0; other < size; ++other) {
        float best = std::max(similarities[item * size + other], 0.0F);
        for (const std::size_t index : chosen) {
          best = std::max(best, similarities[index * size + other]);
        }
        objectives[item] += best;
      }
    }
    chosen.push_back(std::max_element(objectives.begin(), objectives.end()) - objectives.begin());
  }
  return chosen;
}

TEST(FacilityLocation, LazyEvaluationMatchesExhaustiveGreedy) {
  constexpr std::size_t kSize = 30;
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<float> similarities(kSize * kSize);
    for (std::size_t i = 0; i < kSize; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        // Small integers make the sums exact, and ties frequent.
        similarities[i * kSize + j] = similarities[j * kSize + i] =
            static_cast<float>(random() % 20) - 5;
      }
    }
    std::vector<std::size_t> expected = choose_exhaustively(similarities, kSize);
    EXPECT_EQ(choose_representatives(similarities, kSize, kSize + 1), expected);
    expected.resize(3);
    EXPECT_EQ(choose_representatives(similarities, kSize, 3), expected);
  }
}

}  // namespace

}  // namespace connotation
