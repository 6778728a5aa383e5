#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "core/training/fit/stacking.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

constexpr std::size_t kLabelCount = 3;

constexpr std::size_t kUsedComponentCount = 5;

StackingResult fit_with_base_prior(const ValidationSet& validation_set) {
  return fit_stacking_coefficients(validation_set, get_stacking_prior(false, false));
}

Coefficients get_prior_mean() { return get_stacking_prior(false, false).mean; }

std::array<double, kLabelCount> compute_probabilities(const ValidationSet& validation_set,
                                                      std::size_t text,
                                                      const Coefficients& coefficients) {
  std::array<double, kLabelCount> odds{};
  for (std::size_t label = 0; label < kLabelCount; ++label) {
    const auto components =
        std::span(validation_set.component_scores)
            .subspan((text * kLabelCount + label) * kUsedComponentCount, kUsedComponentCount);
    odds[label] = std::exp(
        std::inner_product(components.begin(), components.end(), coefficients.begin(), 0.0));
  }
  const double sum = std::accumulate(odds.begin(), odds.end(), 0.0);
  for (double& value : odds) {
    value /= sum;
  }
  return odds;
}

// Draws each label from the distribution that `coefficients` define.
ValidationSet generate_validation_set(const Coefficients& coefficients, std::size_t text_count) {
  Random random(1);
  const auto draw_uniform = [&] {
    return static_cast<float>(random.draw_integer(0, 99999)) / 100000;
  };
  ValidationSet validation_set{kLabelCount, kUsedComponentCount};
  for (std::size_t text = 0; text < text_count; ++text) {
    for (std::size_t i = 0; i < kLabelCount * kUsedComponentCount; ++i) {
      validation_set.component_scores.push_back(4 * draw_uniform() - 2);
    }
    const auto probabilities = compute_probabilities(validation_set, text, coefficients);
    const double random_value = draw_uniform();
    validation_set.label_indexes.push_back(random_value < probabilities[0] ? 0
                                           : random_value < probabilities[0] + probabilities[1]
                                               ? 1
                                               : 2);
  }
  return validation_set;
}

double compute_log_loss(const ValidationSet& validation_set, const Coefficients& coefficients) {
  double sum = 0;
  for (std::size_t text = 0; text < validation_set.label_indexes.size(); ++text) {
    sum -= std::log(compute_probabilities(validation_set, text,
                                          coefficients)[validation_set.label_indexes[text]]);
  }
  return sum;
}

TEST(Stacking, RecoversTrueCoefficients) {
  for (const Coefficients& true_coefficients :
       {Coefficients{0.5, 1.2, 0.4, 0.8}, Coefficients{2, 0.1, 1, 0.2}}) {
    const ValidationSet validation_set = generate_validation_set(true_coefficients, 8000);
    const StackingResult result = fit_with_base_prior(validation_set);
    for (std::size_t i = 0; i < kComponentCount; ++i) {
      EXPECT_NEAR(result.coefficients[i], true_coefficients[i], 0.1) << i;
    }
    // The loss is the log loss plus a small penalty from the prior.
    EXPECT_GT(result.loss, compute_log_loss(validation_set, result.coefficients));
    EXPECT_NEAR(result.loss, compute_log_loss(validation_set, true_coefficients),
                0.01 * result.loss);
  }
}

TEST(Stacking, StaysNearPriorMeanWithFewSamples) {
  EXPECT_EQ(fit_with_base_prior({kLabelCount, kUsedComponentCount}).loss, 0);
  const ValidationSet validation_set = generate_validation_set({4, 4, 4, 4}, 3);
  const StackingResult result = fit_with_base_prior(validation_set);
  EXPECT_LE(result.loss, compute_log_loss(validation_set, get_prior_mean()) + 1e-9);
  for (std::size_t i = 0; i < kComponentCount; ++i) {
    EXPECT_NEAR(result.coefficients[i], get_prior_mean()[i], 0.5) << i;
  }
}

TEST(Stacking, RespectsLowerBounds) {
  const Coefficients coefficients =
      fit_with_base_prior(generate_validation_set({-1, -1, -1, -1}, 2000)).coefficients;
  EXPECT_GE(*std::min_element(coefficients.begin(), coefficients.end()), 0);
  EXPECT_LT(coefficients[kSvmMargin], 0.05);
  EXPECT_GT(coefficients[kRareBayesScore], 0) << "a word trained once must still count";
}

// Newton steps overshoot where nearly every probability is 0 or 1.
TEST(Stacking, ScalesDownOverconfidentComponent) {
  ValidationSet validation_set = generate_validation_set({0.2, 0, 0, 0}, 2000);
  for (std::size_t i = 0; i < validation_set.component_scores.size(); ++i) {
    validation_set.component_scores[i] *= i % kUsedComponentCount == kSvmMargin ? 20 : 0;
  }
  EXPECT_NEAR(fit_with_base_prior(validation_set).coefficients[kSvmMargin], 0.2 / 20, 0.03);
}

TEST(Stacking, StaysFiniteOnSeparableData) {
  ValidationSet validation_set{2, kUsedComponentCount};
  for (int text = 0; text < 100; ++text) {
    validation_set.label_indexes.push_back(0);
    validation_set.component_scores.insert(validation_set.component_scores.end(),
                                           {1e4, 1e4, 0, 0, 0, -1e4, -1e4, 0, 0, 0});
  }
  const StackingResult result = fit_with_base_prior(validation_set);
  EXPECT_EQ(result.coefficients, get_prior_mean());
  EXPECT_NEAR(result.loss, 0, 1e-6);
}

// The SVM margin always favors the true label, and the discriminant score does in `right_percent`.
double fit_discriminant_coefficient(int right_percent) {
  ValidationSet validation_set{2, get_stacking_prior(true, false).component_count};
  validation_set.label_indexes.resize(100);
  validation_set.component_scores.resize(200 * validation_set.component_count);
  for (int text = 0; text < 100; ++text) {
    validation_set.get_score(text, 0, kSvmMargin) = 1;
    validation_set.get_score(text, text < right_percent ? 0 : 1, kDiscriminantScore) = 1.25;
  }
  return fit_optional_embeddings(validation_set, false).coefficients[kDiscriminantScore];
}

TEST(Stacking, DropsUninformativeEmbeddings) {
  EXPECT_GT(fit_discriminant_coefficient(95), 0.8);
  EXPECT_LT(fit_discriminant_coefficient(50), 0.08);
}

TEST(Stacking, ResultDoesNotDependOnSampleOrder) {
  const ValidationSet forwards = generate_validation_set({1, 1, 1, 1}, 500);
  ValidationSet backwards{kLabelCount, kUsedComponentCount};
  for (std::size_t text = forwards.label_indexes.size(); text-- > 0;) {
    backwards.label_indexes.push_back(forwards.label_indexes[text]);
    std::copy_n(&forwards.component_scores[text * kLabelCount * kUsedComponentCount],
                kLabelCount * kUsedComponentCount, std::back_inserter(backwards.component_scores));
  }
  EXPECT_EQ(fit_with_base_prior(forwards).coefficients,
            fit_with_base_prior(backwards).coefficients);
}

TEST(Stacking, ComputesAccuracyOfWeightedSum) {
  ValidationSet validation_set{.label_count = 2, .component_count = 2};
  EXPECT_EQ(compute_accuracy(validation_set, {1, 1}), std::nullopt);
  validation_set.label_indexes = {0, 1, 1, 0};
  validation_set.component_scores = {2, 0, 0, 1, 0, 0, 1, 1, 1, 0, 0, 3, 0, 1, 2, 0};
  EXPECT_EQ(compute_accuracy(validation_set, {1, 1}), 0.75);
  EXPECT_EQ(compute_accuracy(validation_set, {1, 0}), 0.5);
}

}  // namespace
}  // namespace connotation::testing_model
