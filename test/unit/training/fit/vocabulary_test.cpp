#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "core/training/fit/vocabulary.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

TEST(Vocabulary, KeepsMostFrequentFeatures) {
  Random random(1);
  std::vector<Vocabulary::Rank> ranks(1000);
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    ranks[i] = {static_cast<float>(random.draw_integer(2, 9)), hash_pair(i, 0)};
  }
  Vocabulary vocabulary(16 << 10, 2);
  for (const Vocabulary::Rank rank : ranks) {
    if (vocabulary.admits(rank)) {
      vocabulary.add({rank.key, rank.total_count, 1, FeatureType::word, "w"});
    }
  }
  EXPECT_TRUE(vocabulary.trim());
  const std::size_t kept_count = vocabulary.entries().size();
  EXPECT_GT(kept_count, 50U);
  std::sort(ranks.begin(), ranks.end(), std::greater());
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const auto column = vocabulary.find(ranks[i].key);
    EXPECT_EQ(vocabulary.admits(ranks[i]), i < kept_count);
    EXPECT_EQ(column && vocabulary.entries()[column->index].key == ranks[i].key, i < kept_count);
  }
}

}  // namespace
}  // namespace connotation::testing_model
