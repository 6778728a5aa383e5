#include "core/training/fit/softmax_regression.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/common/interrupt.hpp"
#include "core/common/ranges.hpp"

namespace connotation {
namespace {

// The few epochs are the only regularization. The learning rate falls linearly to 0.
constexpr std::size_t kEpochCount = 4;
constexpr float kInitialLearningRate = 3;
constexpr float kBiasLearningRateFactor = 0.05F;

// With many labels, most gradients are smaller than this, and their updates are skipped.
constexpr float kMinGradient = 0.002F;

struct LabelModel {
  LabelId label;
  DenseVector weights;
  float bias = 0;
  float score = 0;  // of the current example
};

void apply_gradient(const DenseVector& input, LabelId label, float learning_rate,
                    std::span<LabelModel> models) {
  float max_score = -std::numeric_limits<float>::infinity();
  for (LabelModel& model : models) {
    model.score = compute_dot_product(model.weights, input) + model.bias;
    max_score = std::max(max_score, model.score);
  }
  float total_odds = 0;
  for (LabelModel& model : models) {
    total_odds += model.score = std::exp(model.score - max_score);
  }
  for (LabelModel& model : models) {
    const float gradient = model.score / total_odds - (model.label == label ? 1.0F : 0.0F);
    model.bias -= learning_rate * kBiasLearningRateFactor * gradient;
    if (std::abs(gradient) > kMinGradient) {
      add_scaled_vectors(input, -learning_rate * gradient, model.weights);
    }
  }
}

}  // namespace

LinearHead fit_softmax_regression(std::span<const LabelledVector> examples, const DenseVector& mean,
                                  std::size_t label_count) {
  std::vector<LabelModel> models;
  for (LabelId label = 0; label < label_count; ++label) {
    if (ranges::find(examples, label, &LabelledVector::label) != examples.end()) {
      models.push_back({label, DenseVector(mean.size())});
    }
  }
  const std::size_t step_count = kEpochCount * examples.size();
  DenseVector centered;
  for (std::size_t step = 0; step < step_count; ++step) {
    check_interrupt();
    const LabelledVector& example = examples[step % examples.size()];
    centered = *example.vector;
    add_scaled_vectors(mean, -1, centered);
    apply_gradient(centered, example.label,
                   kInitialLearningRate * static_cast<float>(step_count - step) /
                       static_cast<float>(step_count),
                   models);
  }
  LinearHead head(mean.size(), label_count);
  for (const LabelModel& model : models) {
    head.set_label_weights(model.label, model.weights);
    set_lane(head.bias.data(), model.label, model.bias - compute_dot_product(model.weights, mean));
  }
  return head;
}

}  // namespace connotation
