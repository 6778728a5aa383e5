#include "core/evaluation/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace connotation {

OptionalRatio compute_ratio(double numerator, std::int64_t denominator) {
  return denominator > 0 ? OptionalRatio(numerator / static_cast<double>(denominator))
                         : std::nullopt;
}

double ClassificationMetrics::LabelCounts::precision() const {
  return compute_ratio(static_cast<double>(correct), predicted).value_or(0);
}

double ClassificationMetrics::LabelCounts::recall() const {
  return compute_ratio(static_cast<double>(correct), actual).value_or(0);
}

double ClassificationMetrics::LabelCounts::f1() const {
  return compute_ratio(2 * static_cast<double>(correct), actual + predicted).value_or(0);
}

ClassificationMetrics::LabelCounts& ClassificationMetrics::get_label_counts(LabelId label) {
  labels_.resize(std::max<std::size_t>(labels_.size(), label + 1));
  return labels_[label];
}

void ClassificationMetrics::add(const LabelList& actual, const LabelList& predicted) {
  ++text_count_;
  exact_match_count_ += actual == predicted ? 1 : 0;
  covered_text_count_ += predicted.empty() ? 0 : 1;
  for (const LabelId label : actual) {
    ++get_label_counts(label).actual;
  }
  for (const LabelId label : predicted) {
    LabelCounts& counts = get_label_counts(label);
    ++counts.predicted;
    counts.correct += actual.contains(label) ? 1 : 0;
  }
}

ClassificationMetrics::LabelCounts ClassificationMetrics::sum_label_counts() const {
  LabelCounts sum;
  for (const LabelCounts& counts : labels_) {
    sum.actual += counts.actual;
    sum.predicted += counts.predicted;
    sum.correct += counts.correct;
  }
  return sum;
}

OptionalRatio ClassificationMetrics::accuracy() const {
  return compute_ratio(static_cast<double>(exact_match_count_), text_count_);
}

OptionalRatio ClassificationMetrics::coverage() const {
  return compute_ratio(static_cast<double>(covered_text_count_), text_count_);
}

OptionalRatio ClassificationMetrics::micro_precision() const {
  const LabelCounts sum = sum_label_counts();
  return sum.predicted > 0 ? OptionalRatio(sum.precision()) : std::nullopt;
}

OptionalRatio ClassificationMetrics::micro_f1() const {
  const LabelCounts sum = sum_label_counts();
  return sum.empty() ? std::nullopt : OptionalRatio(sum.f1());
}

OptionalRatio ClassificationMetrics::macro_f1() const {
  double sum = 0;
  std::int64_t label_count = 0;
  for (const LabelCounts& counts : labels_) {
    sum += counts.f1();
    label_count += counts.empty() ? 0 : 1;
  }
  return compute_ratio(sum, label_count);
}

void CalibrationError::add(double probability, bool is_correct) {
  const auto bin = static_cast<std::size_t>(probability * overconfidence_.size());
  overconfidence_[std::min(bin, overconfidence_.size() - 1)] += probability - (is_correct ? 1 : 0);
  ++prediction_count_;
}

OptionalRatio CalibrationError::get() const {
  double sum = 0;
  for (const double bin_error : overconfidence_) {
    sum += std::abs(bin_error);
  }
  return compute_ratio(sum, prediction_count_);
}

}  // namespace connotation
