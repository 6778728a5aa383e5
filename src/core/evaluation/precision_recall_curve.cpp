#include "core/evaluation/precision_recall_curve.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace connotation {
namespace {

double compute_wilson_lower_bound(double successes, double trials) {
  constexpr double kZ = 1.6448536269514722;  // the 95% quantile of the standard normal distribution
  const double spread = kZ * std::sqrt(successes * (trials - successes) / trials + kZ * kZ / 4);
  return std::max((successes + kZ * kZ / 2 - spread) / (trials + kZ * kZ), 0.0);
}

}  // namespace

void PrecisionRecallCurve::add(std::optional<double> probability, bool has_label) {
  actual_count_ += has_label ? 1 : 0;
  for (std::size_t i = 0; i < kThresholds.size() && probability >= kThresholds[i]; ++i) {
    ++predicted_counts_[i];
    correct_counts_[i] += has_label ? 1 : 0;
  }
}

std::vector<PrecisionRecallCurve::Point> PrecisionRecallCurve::list_points() const {
  std::vector<Point> points;
  for (std::size_t i = 0; i < kThresholds.size(); ++i) {
    const std::int64_t texts = predicted_counts_[i];
    const auto correct = static_cast<double>(correct_counts_[i]);
    points.push_back(
        {.threshold = kThresholds[i],
         .texts = texts,
         .correct = correct_counts_[i],
         .precision = texts >= kMinTextsForPrecision ? compute_ratio(correct, texts) : std::nullopt,
         .min_precision = texts > 0 ? OptionalRatio(compute_wilson_lower_bound(
                                          correct, static_cast<double>(texts)))
                                    : std::nullopt,
         .recall = compute_ratio(correct, actual_count_)});
  }
  return points;
}

}  // namespace connotation
