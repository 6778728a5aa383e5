#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "core/model/prediction.hpp"
#include "unit/support/prediction_helpers.hpp"

namespace connotation::testing_model {
namespace {

TEST(Prediction, NormalizesScoresOfAnyMagnitude) {
  const Prediction prediction{{-1e6, -1e6 + std::log(3), -INFINITY}};
  EXPECT_NEAR(prediction.probability(0), 0.25, 1e-9);
  EXPECT_NEAR(prediction.probability(1), 0.75, 1e-9);
  EXPECT_EQ(prediction.probability(2), 0);
  using testing::DoubleNear;
  using testing::FieldsAre;
  EXPECT_THAT(prediction.rank_labels(), testing::ElementsAre(FieldsAre(1, DoubleNear(0.75, 1e-9)),
                                                             FieldsAre(0, DoubleNear(0.25, 1e-9))));
  EXPECT_THAT(prediction.rank_labels(1),
              testing::ElementsAre(FieldsAre(1, DoubleNear(0.75, 1e-9))));
}

TEST(Prediction, AbstainsOnTieOrBelowThreshold) {
  EXPECT_EQ(make_prediction({2, 2, 1}).predict_label(0), std::nullopt);
  EXPECT_EQ(make_prediction({1, 1, 2}).predict_label(0.49), 2U);
  EXPECT_EQ(make_prediction({1, 1, 2}).predict_label(0.51), std::nullopt);
}

// The thresholds approach the exact probability, which exposes an approximation bound that is too
// tight.
TEST(Prediction, ThresholdMatchesExactProbability) {
  std::mt19937_64 random(1);
  const auto draw_uniform = [&](double max) {
    return std::uniform_real_distribution(0.0, max)(random);
  };
  for (int iteration = 0; iteration < 4000; ++iteration) {
    const double score_gap = 0.001 + draw_uniform(iteration % 3 == 0 ? 50 : 6);
    const double spread = iteration % 5 * draw_uniform(5);
    Prediction prediction{{-score_gap, 0}};
    for (int extra_labels = iteration % 100 == 0 ? 998 : iteration % 4; extra_labels > 0;
         --extra_labels) {
      prediction.scores.push_back(iteration % 7 == 0 ? -INFINITY
                                                     : -score_gap - draw_uniform(spread));
    }
    long double sum = 0;
    for (const long double score : prediction.scores) {
      sum += std::exp(score);
    }
    const auto exact = static_cast<double>(1 / sum);
    for (const double margin : {0.5, 1e-2, 1e-3, 1e-4, 1e-5, 1e-10}) {
      ASSERT_EQ(prediction.predict_label(exact * (1 - margin)), 1U) << iteration;
      ASSERT_EQ(prediction.predict_label(exact * (1 + margin)), std::nullopt) << iteration;
    }
  }
}

TEST(Prediction, OneVsRestRequiresExactlyOneLabelAboveThreshold) {
  Prediction prediction = make_prediction({9, 3, 0.1});  // the odds of 0.9, 0.75 and 0.09
  prediction.one_vs_rest = true;
  EXPECT_EQ(prediction.predict_label(0.95), std::nullopt);
  EXPECT_EQ(prediction.predict_label(0.8), 0U);
  EXPECT_EQ(prediction.predict_label(0.7), std::nullopt);
  EXPECT_EQ(prediction.predict_label(0), 0U);
}

TEST(Prediction, PrefersLabelThatReachesOwnThreshold) {
  const Prediction prediction = make_prediction({6, 3, 1, 0});
  EXPECT_EQ(prediction.predict_label(0.5, {{2, 0.09}}), 2U);
  EXPECT_EQ(prediction.predict_label(0.5, {{2, 0.11}}), 0U);
  EXPECT_EQ(prediction.predict_label(0.5, {{1, 0.29}, {2, 0.01}}), 1U);
  EXPECT_EQ(prediction.predict_label(0.5, {{0, 0.61}}), std::nullopt);
  EXPECT_EQ(prediction.predict_label(0.29, {{0, 0.61}}), 1U);
  EXPECT_EQ(prediction.predict_label(0.5, {{3, 0}}), 0U);  // an excluded label reaches nothing
  EXPECT_EQ(prediction.predict_label(0, {{0, 1}, {1, 1}, {2, 1}}), std::nullopt);
}

TEST(Prediction, AppliesOwnThresholdToSigmoid) {
  Prediction prediction = make_prediction({9, 3, 1});  // 0.9, 0.75 and 0.5
  prediction.one_vs_rest = true;
  EXPECT_EQ(prediction.predict_label(0.8, {{2, 0.49}}), 2U);
  EXPECT_EQ(prediction.predict_label(0.7, {{2, 0.51}}), std::nullopt);
  EXPECT_EQ(prediction.predict_label(0.7, {{1, 0.76}}), 0U);
}

}  // namespace
}  // namespace connotation::testing_model
