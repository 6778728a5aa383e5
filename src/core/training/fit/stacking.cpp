#include "core/training/fit/stacking.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <tuple>

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/ranges.hpp"

namespace connotation {
namespace {

// Holding texts out biases the label frequencies against those same texts, so the validation set
// says little about kClassPrior, and its precision is high.
constexpr StackingPrior kBasePrior{5, {1.3, 0.45, 0.8, 0.2, 0.5}, {4, 10, 10, 50, 5}};
// The other priors were tuned on held-out training rows of many corpora.
constexpr StackingPrior kEmbeddingPrior{
    8, {0.55, 0.15, 0.6, 0.8, 0.7, 0.9, 0.06, 1.6}, {4, 10, 10, 4, 10, 6, 60, 1.5}};
constexpr StackingPrior kSelfTrainingPrior{
    9, {0.6, 0.2, 0.65, 0.4, 0.6, 0, 0, 0, 0.4}, {4, 10, 10, 10, 10, 1, 1, 1, 20}};
constexpr StackingPrior kEmbeddingSelfTrainingPrior{
    10,
    {0.3, 0.1, 0.65, 0.8, 0.6, 0.3, 0.05, 0.65, 0.3, 0.65},
    {4, 20, 10, 4, 10, 6, 60, 5, 30, 6}};

constexpr std::array kEmbeddingComponents{kDiscriminantScore, kRegressionScore,
                                          kStarterDiscriminantScore, kSelfTrainedDiscriminantScore};

// The prior log-odds that an embedding set suits the texts.
constexpr double kEmbeddingLogOdds = 1.5;

// Holds a coefficient at its prior mean.
constexpr double kPinningPrecision = 1e9;

// Labels whose score is this far below the maximum are skipped: they cannot move the coefficients.
constexpr double kMinRelativeScore = -10;

constexpr int kMaxIterations = 12;
constexpr int kCoordinateDescentRounds = 200;
constexpr double kTolerance = 0.02;

// The second-order expansion of the negative log-posterior at some coefficients.
struct QuadraticApproximation {
  double loss = 0;
  Coefficients gradient{};
  std::array<Coefficients, kComponentCount> hessian{};
};

struct ValidationSample {
  std::uint32_t label_index;
  std::span<const float> component_scores;  // by label index, then component
  float weight;
};

// Adds the log loss of `sample`, with its gradient and Hessian, to `objective`. `scores` is
// scratch, with one element per label.
void add_sample_loss(const ValidationSample& sample, std::span<const double> coefficients,
                     std::span<double> scores, QuadraticApproximation& objective) {
  const std::size_t component_count = coefficients.size();
  const auto get_components = [&](std::size_t label) {
    return &sample.component_scores[label * component_count];
  };
  for (std::size_t label = 0; label < scores.size(); ++label) {
    scores[label] =
        std::inner_product(coefficients.begin(), coefficients.end(), get_components(label), 0.0);
  }
  const double max_score = *std::max_element(scores.begin(), scores.end());
  double sum = 0;
  Coefficients first_moments{};
  std::array<Coefficients, kComponentCount> second_moments{};
  for (std::size_t label = 0; label < scores.size(); ++label) {
    if (scores[label] - max_score < kMinRelativeScore) {
      continue;
    }
    const double odds = std::exp(scores[label] - max_score);
    const float* const components = get_components(label);
    sum += odds;
    for (std::size_t a = 0; a < component_count; ++a) {
      first_moments[a] += odds * components[a];
      for (std::size_t b = 0; b < component_count; ++b) {
        second_moments[a][b] += odds * components[a] * components[b];
      }
    }
  }
  objective.loss += sample.weight * (std::log(sum) + max_score - scores[sample.label_index]);
  for (std::size_t a = 0; a < component_count; ++a) {
    objective.gradient[a] +=
        sample.weight * (first_moments[a] / sum - get_components(sample.label_index)[a]);
    for (std::size_t b = 0; b < component_count; ++b) {
      objective.hessian[a][b] +=
          sample.weight * (second_moments[a][b] - first_moments[a] * first_moments[b] / sum) / sum;
    }
  }
}

// Floating-point sums depend on their order, which must not be the order of the query's rows.
std::vector<ValidationSample> sort_samples(const ValidationSet& validation_set) {
  const std::size_t scores_per_text = validation_set.label_count * validation_set.component_count;
  CONNOTATION_ASSERT(validation_set.component_scores.size() ==
                     validation_set.label_indexes.size() * scores_per_text);
  std::vector<ValidationSample> samples;
  for (const std::uint32_t label_index : validation_set.label_indexes) {
    samples.push_back(
        {label_index,
         std::span(validation_set.component_scores)
             .subspan(samples.size() * scores_per_text, scores_per_text),
         validation_set.weights.empty() ? 1 : validation_set.weights[samples.size()]});
  }
  std::sort(samples.begin(), samples.end(),
            [](const ValidationSample& a, const ValidationSample& b) {
              check_interrupt();
              return a.label_index != b.label_index || a.weight != b.weight
                         ? std::tie(a.label_index, a.weight) < std::tie(b.label_index, b.weight)
                         : ranges::lexicographical_compare(a.component_scores, b.component_scores);
            });
  return samples;
}

QuadraticApproximation evaluate_objective(const Coefficients& coefficients,
                                          const StackingPrior& prior,
                                          std::span<const ValidationSample> samples,
                                          std::size_t label_count) {
  QuadraticApproximation objective;
  for (std::size_t a = 0; a < prior.component_count; ++a) {
    const double deviation = coefficients[a] - prior.mean[a];
    objective.loss += prior.precision[a] * deviation * deviation / 2;
    objective.gradient[a] = prior.precision[a] * deviation;
    objective.hessian[a][a] = prior.precision[a];
  }
  std::vector<double> scores(label_count);
  for (const ValidationSample& sample : samples) {
    check_interrupt();
    add_sample_loss(sample, std::span(coefficients).first(prior.component_count), scores,
                    objective);
  }
  return objective;
}

// Returns the minimum of `objective` subject to the bounds of `prior`, found by cyclic coordinate
// descent from `start`.
Coefficients solve_newton_step(const QuadraticApproximation& objective, const Coefficients& start,
                               const StackingPrior& prior) {
  const std::size_t component_count = prior.component_count;
  Coefficients solution = start;
  for (int round = 0; round < kCoordinateDescentRounds; ++round) {
    for (std::size_t a = 0; a < component_count; ++a) {
      double gradient = objective.gradient[a];
      for (std::size_t b = 0; b < component_count; ++b) {
        gradient += objective.hessian[a][b] * (solution[b] - start[b]);
      }
      solution[a] =
          std::max(solution[a] - gradient / objective.hessian[a][a], prior.lower_bounds[a]);
    }
  }
  return solution;
}

}  // namespace

const StackingPrior& get_stacking_prior(bool has_embeddings, bool is_self_trained) {
  if (is_self_trained) {
    return has_embeddings ? kEmbeddingSelfTrainingPrior : kSelfTrainingPrior;
  }
  return has_embeddings ? kEmbeddingPrior : kBasePrior;
}

StackingResult fit_stacking_coefficients(const ValidationSet& validation_set,
                                         const StackingPrior& prior) {
  CONNOTATION_ASSERT(validation_set.component_count == prior.component_count);
  const std::vector<ValidationSample> samples = sort_samples(validation_set);
  StackingResult best{prior.mean, std::numeric_limits<double>::infinity()};
  Coefficients next = prior.mean;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    const QuadraticApproximation objective =
        evaluate_objective(next, prior, samples, validation_set.label_count);
    if (objective.loss < best.loss) {
      best = {next, objective.loss};
      next = solve_newton_step(objective, next, prior);
    } else {
      std::transform(next.begin(), next.end(), best.coefficients.begin(), next.begin(),
                     [](double a, double b) { return std::midpoint(a, b); });
    }
    if (std::equal(next.begin(), next.end(), best.coefficients.begin(),
                   [](double a, double b) { return std::abs(a - b) < kTolerance; })) {
      break;
    }
  }
  return best;
}

std::optional<double> compute_accuracy(const ValidationSet& validation_set,
                                       const Coefficients& coefficients) {
  if (validation_set.label_indexes.empty()) {
    return std::nullopt;
  }
  std::span<const float> remaining = validation_set.component_scores;
  std::vector<double> scores(validation_set.label_count);
  double correct_count = 0;
  for (const std::uint32_t label_index : validation_set.label_indexes) {
    for (double& score : scores) {
      const std::span<const float> components = remaining.first(validation_set.component_count);
      score = std::inner_product(components.begin(), components.end(), coefficients.begin(), 0.0);
      remaining = remaining.subspan(components.size());
    }
    correct_count +=
        &*std::max_element(scores.begin(), scores.end()) == &scores[label_index] ? 1 : 0;
  }
  return correct_count / static_cast<double>(validation_set.label_indexes.size());
}

StackingResult fit_optional_embeddings(const ValidationSet& validation_set, bool is_self_trained) {
  StackingResult result =
      fit_stacking_coefficients(validation_set, get_stacking_prior(true, is_self_trained));
  if (validation_set.label_indexes.empty()) {
    return result;
  }
  StackingPrior prior = get_stacking_prior(false, is_self_trained);
  prior.component_count = validation_set.component_count;
  for (const EnsembleComponent component : kEmbeddingComponents) {
    prior.precision[component] = kPinningPrecision;
  }
  const StackingResult alternative = fit_stacking_coefficients(validation_set, prior);
  const double alternative_probability =
      1 / (1 + std::exp(kEmbeddingLogOdds + alternative.loss - result.loss));
  for (std::size_t a = 0; a < kComponentCount; ++a) {
    result.coefficients[a] =
        std::lerp(result.coefficients[a], alternative.coefficients[a], alternative_probability);
  }
  result.loss = std::lerp(result.loss, alternative.loss, alternative_probability);
  return result;
}

}  // namespace connotation
