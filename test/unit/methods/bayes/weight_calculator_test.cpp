#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "core/classifier/classifier.hpp"
#include "core/methods/bayes/weight_calculator.hpp"
#include "core/training/count_accumulator.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

// The expected values follow from the formulas in docs/bayes.md.
TEST(WeightCalculator, ShrinksScoresMostAtIntermediateTextCounts) {
  WeightCalculator calculator(LabelSet(std::vector<std::string>{"a", "b"}));
  for (const auto& [texts, shrinkage] : {std::pair(4, 1.0), {100, 0.6625}, {29700, 0.995}}) {
    Totals totals(2);
    totals.labels[0].texts = texts / 4;
    totals.labels[1].texts = texts - texts / 4;
    calculator.update(totals);
    EXPECT_NEAR(calculator.get_score_scale(2.9), shrinkage * 0.34, 1e-5);
    EXPECT_NEAR(calculator.prior(1) - calculator.prior(0),
                shrinkage * 0.68 * std::log((1 + 0.75 * texts) / (1 + 0.25 * texts)), 1e-5);
  }
}

constexpr std::uint32_t kFittedCount = make_column(ColumnBlock::fitted_count, 0);
constexpr std::uint32_t kResidual = make_column(ColumnBlock::fitted_weight, 0);
constexpr std::uint32_t kSnapshot = make_column(ColumnBlock::count_snapshot, 0);

WeightCalculator make_calculator(std::int64_t first_texts, std::int64_t second_texts,
                                 std::vector<double> fit_parameters = {}) {
  Totals totals(2);
  totals.labels = {{first_texts}, {second_texts}};
  totals.fit_parameters = std::move(fit_parameters);
  WeightCalculator calculator(LabelSet(std::vector<std::string>{"a", "b"}));
  calculator.update(totals);
  return calculator;
}

double compute_first_weight(const WeightCalculator& calculator, const ReferenceRow& row) {
  std::vector<double> weights(2);
  calculator.compute_weights(pack(row), weights);
  return weights[0];
}

// Returns what a residual of 1 adds to a feature's weight.
double compute_retention(const ReferenceRow& counts, ReferenceRow snapshot) {
  const WeightCalculator calculator = make_calculator(500, 500);
  add(snapshot, counts);
  add(snapshot, {{kResidual, 16}, {kResidual + 1, -16}});
  return compute_first_weight(calculator, snapshot) - compute_first_weight(calculator, counts);
}

TEST(WeightCalculator, ResidualFadesWithLostCounts) {
  const ReferenceRow snapshot{{kSnapshot, 60}, {kSnapshot + 1, 40}};
  EXPECT_NEAR(compute_retention({{0, 60}, {1, 40}}, snapshot), 1, 1e-9);
  EXPECT_NEAR(compute_retention({{0, 600}, {1, 41}}, snapshot), 1, 1e-9);
  EXPECT_NEAR(compute_retention({{0, 60}, {1, 30}, {kFittedCount + 1, 10}}, snapshot), 1, 1e-9);
  EXPECT_NEAR(compute_retention({{0, 59}, {1, 40}}, snapshot), 0.8, 1e-9);
  EXPECT_NEAR(compute_retention({{0, 64}, {1, 36}}, snapshot), 0.6, 1e-9);
  EXPECT_NEAR(compute_retention({{0, 100}}, snapshot), 0, 1e-9);
}

TEST(WeightCalculator, FitParametersFadeWithLostTexts) {
  const FitParameters parameters{
      .rare_factor = 0.5,
      .labels = {{.bias = 1, .text_snapshot = 1000}, {.bias = -1, .text_snapshot = 600}}};
  for (const auto& [texts, retention] : {std::pair(2000, 1.0), {999, 0.9}, {975, 0.5}, {1, 0.0}}) {
    const WeightCalculator fitted = make_calculator(texts, 700, parameters.serialize());
    const WeightCalculator unfitted = make_calculator(texts, 700);
    EXPECT_NEAR(fitted.prior(0) - unfitted.prior(0), retention, 1e-9);
    EXPECT_NEAR(compute_first_weight(fitted, {{0, 1}}) / compute_first_weight(unfitted, {{0, 1}}),
                1 - retention / 2, 1e-9);
  }
}

TEST(WeightCalculator, FitByFirstReleaseDoesNotFade) {
  EXPECT_NEAR(compute_retention({{1, 2}}, {}), 1, 1e-9);
  const WeightCalculator fitted = make_calculator(5, 3, {0.5, 1, 0, 0, -1, 4, 0});
  const WeightCalculator unfitted = make_calculator(5, 7);
  EXPECT_NEAR(fitted.prior(1) - unfitted.prior(1), -1, 1e-9);
  EXPECT_NEAR(compute_first_weight(fitted, {{0, 1}}) / compute_first_weight(unfitted, {{0, 1}}),
              0.5, 1e-9);
}

TEST(ScoringVersion, RejectsFitForAnotherVersion) {
  EXPECT_EQ(get_error_code([] {
              make_calculator(5, 5, {-(kScoringVersion + 1), 1});
            }),
            ErrorCode::unsupported);
}

std::vector<double> compute_probabilities(const std::vector<std::string>& label_names,
                                          std::string_view text) {
  Settings settings;
  settings.labels = LabelSet(label_names);
  settings.preprocess = {};
  const auto config = std::make_shared<ModelConfig>(settings);
  CountAccumulator accumulator(config);
  for (const TrainingUpdate& update : {TrainingUpdate{"A wonderful meal, it is good! 😍", 0, 9},
                                       {"好吃 good", 0, 2},
                                       {"It is not good, but the bad service is worse.", 1, 5},
                                       {"不 好吃 bad", 1, 1},
                                       {"the meal is at 7", 2, 3}}) {
    accumulator.add(update, scoring_state);
  }
  Classifier classifier(config, *accumulator.counts().drain(), accumulator.totals());
  const Prediction& prediction = *classifier.predict(text, scoring_state);
  return {prediction.probability(0), prediction.probability(1), prediction.probability(2)};
}

// The expected values are those of release 0.1.0, and the texts involve every [fit] hyperparameter.
// A failure means that stored fits have changed: see kScoringVersion, and do not update the values.
TEST(ScoringVersion, FirstVersionIsUnchanged) {
  using ::testing::DoubleNear;
  using ::testing::Pointwise;
  EXPECT_THAT(compute_probabilities({"+", "-", "0"},
                                    "It is wonderfully good, but the unseen meal is bad! 好吃 😍"),
              Pointwise(DoubleNear(1e-6), {0.35729958, 0.57204329, 0.07065713}));
  EXPECT_THAT(compute_probabilities({"a", "b", "c"}, "It is not wonderful, not good, 不 好吃"),
              Pointwise(DoubleNear(1e-6), {0.04416183, 0.95104074, 0.00479743}));
}

}  // namespace
}  // namespace connotation::testing_model
