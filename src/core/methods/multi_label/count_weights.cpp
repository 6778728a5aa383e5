#include "core/methods/multi_label/count_weights.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace connotation {

// Pruning and imports can leave any totals, so every ratio is clamped.
CountWeights::CountWeights(const Totals& totals) : labels_(totals.labels.size()) {
  const MultiLabelHyperparameters& params = kMultiLabelParams;
  const auto clamp_count = [](std::int64_t count, double max = HUGE_VAL) {
    return std::clamp(static_cast<double>(count), 1.0, max);
  };
  const double text_count = clamp_count(totals.get_label(kAllTextsLabel).texts);
  const double token_count = clamp_count(totals.get_label(kAllTextsLabel).tokens);
  double assignment_count = 0;
  for (const LabelTotals& label : totals.labels) {
    assignment_count += std::max(static_cast<double>(label.texts), 0.0);
  }
  const double size_factor = text_count / (text_count + params.shrinkage_half_texts);
  count_shrinkage_ = static_cast<float>(size_factor);
  const double shared_bias =
      params.bias_constant +
      params.cardinality_weight * std::log(std::max(assignment_count, 1.0) / text_count) +
      params.label_count_weight * std::log(clamp_count(totals.count_trained_labels())) +
      params.small_model_weight * (1 - size_factor) +
      params.length_weight * std::log1p(token_count / text_count / params.length_scale);

  for (LabelId label = 0; label < labels_.size(); ++label) {
    LabelTerms& terms = labels_[label];
    const double label_texts =
        std::clamp(static_cast<double>(totals.labels[label].texts), 0.0, text_count);
    const double prior = std::log((label_texts + 0.5) / (text_count - label_texts + 0.5));
    terms.bias = static_cast<float>(std::min(params.prior_weight * prior + shared_bias,
                                             std::max(prior, 0.0) - params.min_evidence));
    if (totals.is_trained(label)) {
      terms.share =
          static_cast<float>(clamp_count(totals.labels[label].tokens, token_count) / token_count);
      terms.positive_scale =
          params.positive_scale * std::pow(terms.share, params.positive_share_exponent);
      terms.negative_scale =
          params.negative_scale * std::pow(terms.share, params.negative_share_exponent);
    }
  }
}

float CountWeights::compute_weight(const LabelTerms& terms, float count, float total_count) const {
  const MultiLabelHyperparameters& params = kMultiLabelParams;
  count = std::min(count, total_count);
  const float expected_count = total_count * terms.share;
  const float log_odds_ratio =
      std::log((count + params.smoothing) / (expected_count + params.smoothing) *
               ((total_count - expected_count + params.smoothing) /
                (total_count - count + params.smoothing)));
  if (count > expected_count) {
    return terms.positive_scale * log_odds_ratio *
           std::cbrt(count / (total_count + params.precision_smoothing)) *
           std::sqrt(std::sqrt(std::sqrt(total_count))) * count / (count + count_shrinkage_);
  }
  return expected_count < params.min_expected_count
             ? 0
             : terms.negative_scale * log_odds_ratio * expected_count /
                   (expected_count + params.negative_shrinkage);
}

}  // namespace connotation
