#include "core/training/fit/multi_label_thresholds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/classifier/settings.hpp"
#include "core/common/probability_math.hpp"

namespace connotation {
namespace {

constexpr double kMinFittedThreshold = 0.1;
constexpr double kMaxFittedThreshold = 0.7;

// Lower logits are below every threshold.
constexpr double kMinBinnedLogit = -3;

// The weight of macro-F1, relative to micro-F1.
constexpr double kMacroF1Weight = 1.5;

// A label's F1 is shrunk towards this fraction of the micro-F1, as if by this many pairs.
constexpr double kPriorF1Fraction = 0.6;
constexpr double kPriorF1Pairs = 5;

// A label's F1 depends on its threshold, so the two are iterated.
constexpr int kThresholdIterations = 3;

}  // namespace

void ThresholdChooser::add(LabelId label, double logit, bool is_positive, double weight) {
  if (!is_positive && logit < kMinBinnedLogit) {
    return;
  }
  const std::size_t bin =
      std::min(static_cast<std::size_t>(compute_probability(logit) * kBinCount), kBinCount - 1);
  for (Histogram* histogram : {&histograms_[label], &total_}) {
    (is_positive ? histogram->positives : histogram->negatives)[bin] += weight;
  }
  has_positive_ |= is_positive && weight > 0;
}

ThresholdChooser::F1Terms ThresholdChooser::compute_f1_terms(const Histogram& histogram,
                                                             double threshold) {
  const auto first_bin = static_cast<std::size_t>(std::lround(threshold * kBinCount));
  F1Terms terms;
  for (std::size_t bin = 0; bin < kBinCount; ++bin) {
    terms.denominator += histogram.positives[bin];
    if (bin >= first_bin) {
      terms.numerator += 2 * histogram.positives[bin];
      terms.denominator += histogram.positives[bin] + histogram.negatives[bin];
    }
  }
  return terms;
}

std::vector<double> ThresholdChooser::choose_thresholds(std::span<const LabelId> labels) const {
  std::vector<double> thresholds(histograms_.size(), kDefaultMultiLabelThreshold);
  if (!has_positive_) {
    return thresholds;
  }
  double best_threshold = kDefaultMultiLabelThreshold;
  F1Terms best = compute_f1_terms(total_, best_threshold);
  for (auto bin = std::lround(kMinFittedThreshold * kBinCount);
       bin <= std::lround(kMaxFittedThreshold * kBinCount); ++bin) {
    const double threshold = static_cast<double>(bin) / kBinCount;
    if (const F1Terms terms = compute_f1_terms(total_, threshold);
        terms.numerator / terms.denominator > best.numerator / best.denominator) {
      best_threshold = threshold;
      best = terms;
    }
  }
  const double micro_f1 = best.numerator / best.denominator;
  if (micro_f1 == 0) {
    return thresholds;
  }
  // The search corrects for miscalibration, and the theoretical value reduces its variance.
  const double shared_threshold = std::midpoint(best_threshold, micro_f1 / 2);
  const double mean_denominator = best.denominator / static_cast<double>(labels.size());
  for (const LabelId label : labels) {
    double& threshold = thresholds[label] = shared_threshold;
    for (int iteration = 0; iteration < kThresholdIterations; ++iteration) {
      const F1Terms terms = compute_f1_terms(histograms_[label], threshold);
      const double relative_f1 = (terms.numerator / micro_f1 + kPriorF1Pairs * kPriorF1Fraction) /
                                 (terms.denominator + kPriorF1Pairs);
      const double weight = kMacroF1Weight * mean_denominator / (terms.denominator + 1);
      threshold = std::clamp(shared_threshold * (1 + weight * relative_f1) / (1 + weight),
                             kMinFittedThreshold, kMaxFittedThreshold);
    }
  }
  return thresholds;
}

std::optional<double> ThresholdChooser::compute_micro_f1(std::span<const double> thresholds) const {
  F1Terms sum;
  for (LabelId label = 0; label < histograms_.size(); ++label) {
    const F1Terms terms = compute_f1_terms(histograms_[label], thresholds[label]);
    sum.numerator += terms.numerator;
    sum.denominator += terms.denominator;
  }
  return has_positive_ ? std::optional(sum.numerator / sum.denominator) : std::nullopt;
}

}  // namespace connotation
