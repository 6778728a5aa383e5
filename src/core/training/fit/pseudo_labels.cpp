#include "core/training/fit/pseudo_labels.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "core/common/interrupt.hpp"

namespace connotation {
namespace {

constexpr int kSinkhornIterations = 8;

// These keep the probabilities far from the slow, subnormal floats.
constexpr float kMinRelativeLogit = -20;
constexpr double kMaxStepFactor = 10;

}  // namespace

PseudoLabels::PseudoLabels(std::vector<float> logits, std::size_t label_count)
    : label_count_(label_count), probabilities_(std::move(logits)) {
  for (std::size_t first = 0; first < probabilities_.size(); first += label_count) {
    check_interrupt();
    const auto row = std::span(probabilities_).subspan(first, label_count);
    const float max_logit = *std::max_element(row.begin(), row.end());
    for (float& value : row) {
      value = std::isinf(value) ? 0 : std::exp(std::max(value - max_logit, kMinRelativeLogit));
    }
  }
  rescale(std::vector<float>(label_count, 1));
}

// Multiplies each row by `label_factors`, and normalizes it to a sum of 1.
void PseudoLabels::rescale(std::span<const float> label_factors) {
  proportions_.assign(label_count_, 0);
  const double text_weight = static_cast<double>(label_count_) / std::ssize(probabilities_);
  for (std::size_t first = 0; first < probabilities_.size(); first += label_count_) {
    check_interrupt();
    const auto row = std::span(probabilities_).subspan(first, label_count_);
    std::transform(row.begin(), row.end(), label_factors.begin(), row.begin(), std::multiplies());
    const float scale = 1 / std::accumulate(row.begin(), row.end(), 0.0F);
    for (std::size_t label = 0; label < label_count_; ++label) {
      row[label] *= scale;
      proportions_[label] += text_weight * row[label];
    }
  }
}

void PseudoLabels::match_proportions(std::span<const double> targets) {
  std::vector<float> factors(label_count_, 1);
  for (int iteration = 0; iteration < kSinkhornIterations; ++iteration) {
    for (std::size_t label = 0; label < label_count_; ++label) {
      if (proportions_[label] > 0) {
        factors[label] = static_cast<float>(
            std::clamp(targets[label] / proportions_[label], 1 / kMaxStepFactor, kMaxStepFactor));
      }
    }
    rescale(factors);
  }
}

}  // namespace connotation
