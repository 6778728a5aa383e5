#include <gtest/gtest.h>

#include <cstring>
#include <vector>

#include "core/methods/bayes/weight_cache.hpp"
#include "unit/methods/bayes/bayes_fixture.hpp"

namespace connotation::testing_model {
namespace {

class WeightCacheTest : public BayesFixture {};
INSTANTIATE_TEST_SUITE_P(LabelCounts, WeightCacheTest, ::testing::Values(2, 3, 50));

TEST_P(WeightCacheTest, EvictionDoesNotChangeWeights) {
  constexpr std::size_t kRows = 60;
  const std::size_t row_bytes = (1 + get_vector_count(GetParam())) * sizeof(WeightCacheEntry);
  Classifier model(config);
  WeightCache large_cache(config->labels());
  WeightCache small_cache(config->labels(), kRows * row_bytes);
  for (const auto& [begin, end] : {std::pair(0, 2), {2, 100}, {100, 300}}) {
    train(model, begin, end);
    large_cache.update(model.totals());
    small_cache.update(model.totals());
    for (int round = 0; round < 200; ++round) {
      const auto features = extract_bayes_features(
          config->tokenize(generate_random_text(random, round % 20 == 10 ? 100 : 4), scoring_state),
          scoring_state.features);
      const auto expected = large_cache.get_feature_weights(features, model.feature_table());
      const auto actual = small_cache.get_feature_weights(features, model.feature_table());
      for (std::size_t i = 0; i < features.size(); ++i) {
        ASSERT_EQ(std::memcmp(actual[i], expected[i], row_bytes), 0);
      }
    }
  }
  EXPECT_GT(model.feature_table().rows().size(), 2 * kRows);
}

TEST_P(WeightCacheTest, WeightsAreCorrectAfterPoolShrinks) {
  const std::size_t row_bytes = (1 + get_vector_count(GetParam())) * sizeof(WeightCacheEntry);
  Classifier model(config);
  train(model, 0, 300);
  FeatureTable table([](auto keys, auto rows) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      rows[i] = pack({{0, static_cast<std::int64_t>(keys[i])}});
    }
  });
  table.set_max_rows(4);  // keys 1 and 2 are cached, and the others get temporary rows
  WeightCache large_cache(config->labels());
  WeightCache small_cache(config->labels(), 8 * row_bytes);
  large_cache.update(model.totals());
  small_cache.update(model.totals());
  const std::vector<Feature> few{{1}, {2}};
  const std::vector<Feature> reordered{{3}, {4}, {2}, {1}};
  const std::vector<Feature> many{{3}, {4}, {5}, {6}, {7}, {8}, {9}, {10}};
  for (const auto* features : {&few, &many, &many, &reordered, &few, &few}) {
    const auto actual = small_cache.get_feature_weights(*features, table);
    const auto expected = large_cache.get_feature_weights(*features, table);
    for (std::size_t i = 0; i < features->size(); ++i) {
      ASSERT_EQ(actual[i]->support, expected[i]->support);
    }
  }
}

}  // namespace
}  // namespace connotation::testing_model
