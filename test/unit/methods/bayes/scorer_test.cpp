#include <gtest/gtest.h>

#include <algorithm>

#include "unit/methods/bayes/bayes_fixture.hpp"

namespace connotation::testing_model {
namespace {

class BayesScorer : public BayesFixture {};
INSTANTIATE_TEST_SUITE_P(LabelCounts, BayesScorer, ::testing::Values(2, 3, 50));

TEST_P(BayesScorer, ColdAndWarmCachesGiveEqualScores) {
  Classifier warm(config);
  Classifier cold(config);
  for (const std::size_t begin : {0, 100, 200}) {
    train(warm, begin, begin + 100);
    train(cold, begin, begin + 100);
    expect_same_scores(warm, cold);
  }
  fit_and_apply(warm);
  fit_and_apply(cold);
  expect_same_scores(warm, cold);
}

TEST_P(BayesScorer, MemoryLimitDoesNotChangeScores) {
  Classifier unlimited(config);
  Classifier limited(config);
  train(unlimited, 0, examples.size());
  train(limited, 0, examples.size());
  limited.scorer().set_memory_limit(0);
  for (int round = 0; round < 200; ++round) {
    const std::string text = generate_random_text(random, 8);
    const Prediction* expected = unlimited.predict(text, scoring_state);
    const Prediction* actual = limited.predict(text, scoring_state);
    ASSERT_EQ(actual == nullptr, expected == nullptr);
    ASSERT_TRUE(actual == nullptr || actual->scores == expected->scores) << text;
  }
  EXPECT_LT(limited.get_memory_bytes(), unlimited.get_memory_bytes());
}

TEST_P(BayesScorer, TemporaryRowsDoNotChangeScores) {
  Classifier complete(config);
  train(complete, 0, examples.size());
  FeatureTable feature_table([&](std::span<const std::uint64_t> keys, std::span<std::string> rows) {
    std::ranges::transform(keys, rows.begin(), [&](std::uint64_t key) {
      return complete.feature_table().rows().get(complete.feature_table().index().probe(key));
    });
  });
  feature_table.set_max_rows(10);
  Classifier memory_limited(config);
  memory_limited.set_feature_table(std::move(feature_table));
  memory_limited.set_totals(complete.totals());
  expect_same_scores(memory_limited, complete);
}

}  // namespace
}  // namespace connotation::testing_model
