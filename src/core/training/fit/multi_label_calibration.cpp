#include "core/training/fit/multi_label_calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>
#include <random>
#include <utility>

#include "core/common/interrupt.hpp"
#include "core/common/probability_math.hpp"
#include "core/training/fit/multi_label_thresholds.hpp"

namespace connotation {
namespace {

constexpr double kUnbounded = -std::numeric_limits<double>::infinity();

// Indexed by MultiLabelComponent. A word trained once must still affect the score.
constexpr StackingPrior kComponentPrior{kMultiLabelComponentCount,
                                        {1.5, 1, 1, 1, 0, 1, 0.2, 0.3},
                                        {0.5, 4, 4, 4, 1, 2, 8, 4},
                                        {0, 0, 0.1, 0, kUnbounded, 0, 0, 0}};

// The coefficients of the logit, of minus the text's highest logit, and of 1.
constexpr StackingPrior kCompetitionPrior{3, {1, 0, 0}, {20, 20, 2}, {0.5, 0, kUnbounded}};
constexpr double kMaxCompetition = 0.5;

constexpr double kOffsetPrecision = 6;
constexpr int kOffsetIterations = 4;

// The number of pairs that the regression uses: this many for each label of a text, within bounds.
constexpr std::size_t kPairsPerPositive = 3;
constexpr std::size_t kMinPairs = 1000;
constexpr std::size_t kMaxPairs = 100'000;

// The pairs are ranked by the SVM term plus this times the term from the counts.
constexpr float kRankingCountsWeight = 0.1F;

struct ScoredPair {
  std::uint32_t text_index;
  LabelId label;
  bool is_positive = false;
  float weight = 1;
  float logit = 0;      // under the calibration so far, without competition
  float max_logit = 0;  // of the text
};

// Each is in the order of the texts.
struct SelectedPairs {
  std::vector<ScoredPair> top;   // those with the highest scores
  std::vector<ScoredPair> rest;  // a sample of the others, weighted to stand for all of them
};

SelectedPairs select_pairs(const MultiLabelScores& scores, std::span<const LabelId> labels) {
  std::size_t positive_count = 0;
  for (const MultiLabelDataset::Sample* sample : scores.samples) {
    positive_count += sample->labels.size();
  }
  const auto get_ranking_score = [&](std::size_t text_index, LabelId label) {
    const float* const components = scores.get_components(text_index, label);
    return components[kSvmTerm] +
           kRankingCountsWeight * (components[kFrequentCountsTerm] + components[kRareCountsTerm]);
  };
  std::vector<float> ranking_scores;
  ranking_scores.reserve(scores.samples.size() * labels.size());
  for (std::size_t text_index = 0; text_index < scores.samples.size(); ++text_index) {
    check_interrupt();
    for (const LabelId label : labels) {
      ranking_scores.push_back(get_ranking_score(text_index, label));
    }
  }
  const std::size_t pair_count = std::min(
      std::clamp(kPairsPerPositive * positive_count, kMinPairs, kMaxPairs), ranking_scores.size());
  const auto lowest = ranking_scores.end() - static_cast<std::ptrdiff_t>(pair_count);
  std::nth_element(ranking_scores.begin(), lowest, ranking_scores.end());
  std::ptrdiff_t remaining_ties = std::count(lowest, ranking_scores.end(), *lowest);

  const std::size_t sampling_interval = 2 * ranking_scores.size() / pair_count;
  std::minstd_rand random;
  SelectedPairs pairs;
  for (std::uint32_t text_index = 0; text_index < scores.samples.size(); ++text_index) {
    check_interrupt();
    const MultiLabelDataset::Sample& sample = *scores.samples[text_index];
    for (const LabelId label : labels) {
      const bool is_positive = sample.labels.contains(label);
      if (const float score = get_ranking_score(text_index, label);
          score > *lowest || (score == *lowest && remaining_ties-- > 0)) {
        pairs.top.push_back({text_index, label, is_positive, sample.weight});
      } else if (const std::size_t interval = is_positive ? 1 : sampling_interval;
                 random() % interval == 0) {
        pairs.rest.push_back(
            {text_index, label, is_positive, sample.weight * static_cast<float>(interval)});
      }
    }
  }
  return pairs;
}

// Binary logistic regression, as a softmax whose other class scores 0. get_inputs(pair) returns a
// range of `prior.component_count` floats.
template <typename GetInputs>
Coefficients fit_pair_regression(std::span<const ScoredPair> pairs, const StackingPrior& prior,
                                 GetInputs get_inputs) {
  ValidationSet validation_set{2, prior.component_count};
  validation_set.component_scores.resize(pairs.size() * 2 * prior.component_count);
  for (const ScoredPair& pair : pairs) {
    const auto inputs = get_inputs(pair);
    std::copy(inputs.begin(), inputs.end(),
              &validation_set.get_score(validation_set.weights.size(), 1, EnsembleComponent{}));
    validation_set.label_indexes.push_back(pair.is_positive ? 1 : 0);
    validation_set.weights.push_back(pair.weight);
  }
  return fit_stacking_coefficients(validation_set, prior).coefficients;
}

void update_pair_logits(const MultiLabelCalibration& calibration, const MultiLabelScores& scores,
                        std::span<ScoredPair> pairs) {
  std::vector<double> logits(scores.label_count);
  for (auto pair = pairs.begin(); pair != pairs.end();) {
    check_interrupt();
    const std::uint32_t text_index = pair->text_index;
    const double max_logit = calibration.compute_logits(scores, text_index, logits);
    for (; pair != pairs.end() && pair->text_index == text_index; ++pair) {
      pair->logit = static_cast<float>(logits[pair->label]);
      pair->max_logit = static_cast<float>(max_logit);
    }
  }
}

// Newton's method, for each label.
std::vector<double> fit_label_offsets(std::span<const ScoredPair> pairs, std::size_t label_count) {
  std::vector<double> offsets(label_count);
  for (int iteration = 0; iteration < kOffsetIterations; ++iteration) {
    std::vector<double> gradients(label_count);
    std::vector<double> curvatures(label_count, kOffsetPrecision);
    for (const ScoredPair& pair : pairs) {
      const double probability = compute_probability(pair.logit + offsets[pair.label]);
      gradients[pair.label] += pair.weight * (probability - (pair.is_positive ? 1 : 0));
      curvatures[pair.label] += pair.weight * probability * (1 - probability);
    }
    for (LabelId label = 0; label < label_count; ++label) {
      // The bound keeps a step from overshooting where the curvature is low.
      offsets[label] -= std::clamp(
          (gradients[label] + kOffsetPrecision * offsets[label]) / curvatures[label], -1.0, 1.0);
    }
  }
  return offsets;
}

// Also rescales the logits, which calibrates them over all pairs.
void fit_competition(std::span<const ScoredPair> pairs, MultiLabelCalibration& calibration) {
  const Coefficients fitted =
      fit_pair_regression(pairs, kCompetitionPrior, [&](const ScoredPair& pair) {
        return std::array{pair.logit, calibration.labels.size() > 1 ? -pair.max_logit : 0, 1.0F};
      });
  const double slope = fitted[0];
  calibration.competition = std::min(fitted[1] / slope, kMaxCompetition);
  for (double& coefficient : calibration.coefficients) {
    coefficient *= slope;
  }
  for (double& offset : calibration.offsets) {
    offset = offset * slope + fitted[2] / (1 - calibration.competition);
  }
}

void fit_logits(const MultiLabelScores& held_out, MultiLabelCalibration& calibration) {
  SelectedPairs selected = select_pairs(held_out, calibration.labels);
  std::vector<ScoredPair>& pairs = selected.top;
  StackingPrior prior = kComponentPrior;
  prior.component_count = held_out.component_count;
  calibration.coefficients = fit_pair_regression(pairs, prior, [&](const ScoredPair& pair) {
    return std::span(held_out.get_components(pair.text_index, pair.label),
                     held_out.component_count);
  });
  update_pair_logits(calibration, held_out, pairs);
  calibration.offsets = fit_label_offsets(pairs, held_out.label_count);
  pairs.insert(pairs.end(), selected.rest.begin(), selected.rest.end());
  update_pair_logits(calibration, held_out, pairs);
  fit_competition(pairs, calibration);
}

// The factors that reweight a label's pairs to a common frequency.
struct PairWeights {
  double positive = 1;
  double negative = 1;
};

// Having no label counts as one more label, so that one rare label is balanced against the rest.
std::vector<PairWeights> compute_balancing_weights(
    std::span<const MultiLabelDataset::Sample> examples, std::span<const LabelId> labels,
    std::size_t label_count) {
  constexpr double kSmoothing = 0.5;
  std::vector<double> label_weights(label_count);
  double empty_weight = 0;
  for (const MultiLabelDataset::Sample& example : examples) {
    empty_weight += example.labels.empty() ? example.weight : 0;
    for (const LabelId label : example.labels) {
      label_weights[label] += example.weight;
    }
  }
  const auto get_frequency = [&](double weight) {
    return (weight + kSmoothing) / (static_cast<double>(examples.size()) + 2 * kSmoothing);
  };
  const double target =
      get_frequency(std::accumulate(label_weights.begin(), label_weights.end(), empty_weight) /
                    static_cast<double>(labels.size() + (empty_weight > 0 ? 1 : 0)));
  std::vector<PairWeights> weights(label_count);
  for (const LabelId label : labels) {
    const double frequency = get_frequency(label_weights[label]);
    weights[label] = {target / frequency, (1 - target) / (1 - frequency)};
  }
  return weights;
}

}  // namespace

double MultiLabelCalibration::compute_logits(const MultiLabelScores& scores, std::size_t text_index,
                                             std::span<double> logits) const {
  double max_logit = kUnbounded;
  for (const LabelId label : labels) {
    const float* const components = scores.get_components(text_index, label);
    logits[label] = std::inner_product(components, components + scores.component_count,
                                       coefficients.begin(), offsets[label]);
    max_logit = std::max(max_logit, logits[label]);
  }
  for (const LabelId label : labels) {
    logits[label] -= competition * max_logit;
  }
  return max_logit;
}

LabelList MultiLabelCalibration::predict(const MultiLabelScores& scores,
                                         std::size_t text_index) const {
  std::vector<double> logits(scores.label_count);
  compute_logits(scores, text_index, logits);
  std::vector<LabelId> predicted;
  std::copy_if(labels.begin(), labels.end(), std::back_inserter(predicted), [&](LabelId label) {
    return compute_probability(logits[label]) >= thresholds[label];
  });
  return LabelList(std::move(predicted));
}

MultiLabelCalibration calibrate_labels(const MultiLabelScores& held_out,
                                       std::vector<LabelId> labels,
                                       std::span<const MultiLabelDataset::Sample> examples,
                                       ClassWeight class_weight) {
  const std::size_t label_count = held_out.label_count;
  MultiLabelCalibration calibration{.labels = std::move(labels),
                                    .coefficients = kComponentPrior.mean,
                                    .offsets = std::vector<double>(label_count),
                                    .thresholds = {}};
  if (!held_out.samples.empty()) {
    fit_logits(held_out, calibration);
  }
  std::vector<PairWeights> pair_weights(label_count);
  if (class_weight == ClassWeight::balanced) {
    pair_weights = compute_balancing_weights(examples, calibration.labels, label_count);
    for (const LabelId label : calibration.labels) {
      calibration.offsets[label] +=
          std::log(pair_weights[label].positive / pair_weights[label].negative);
    }
  }

  ThresholdChooser chooser(label_count);
  std::vector<double> logits(label_count);
  for (std::size_t text_index = 0; text_index < held_out.samples.size(); ++text_index) {
    check_interrupt();
    const MultiLabelDataset::Sample& sample = *held_out.samples[text_index];
    calibration.compute_logits(held_out, text_index, logits);
    for (const LabelId label : calibration.labels) {
      const bool is_positive = sample.labels.contains(label);
      chooser.add(label, logits[label], is_positive,
                  sample.weight *
                      (is_positive ? pair_weights[label].positive : pair_weights[label].negative));
    }
  }
  calibration.thresholds = chooser.choose_thresholds(calibration.labels);
  calibration.micro_f1 = chooser.compute_micro_f1(calibration.thresholds);
  return calibration;
}

}  // namespace connotation
