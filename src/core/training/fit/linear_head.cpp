#include "core/training/fit/linear_head.hpp"

#include "core/methods/bayes/embedding_scorer.hpp"

namespace connotation {

void LinearHead::set_label_weights(LabelId label, const DenseVector& label_weights) {
  for (std::size_t dimension = 0; dimension < label_weights.size() * kFloat4Lanes; ++dimension) {
    set_lane(get_weights(dimension), label, get_lane(label_weights.data(), dimension));
  }
}

DenseVector LinearHead::get_label_weights(LabelId label) const {
  DenseVector label_weights(weights.size() / bias.size() / kFloat4Lanes);
  for (std::size_t dimension = 0; dimension < label_weights.size() * kFloat4Lanes; ++dimension) {
    set_lane(label_weights.data(), dimension, get_lane(&weights[dimension * bias.size()], label));
  }
  return label_weights;
}

void LinearHead::add(const LinearHead& other, float factor) {
  add_scaled_vectors(other.bias, factor, bias);
  add_scaled_vectors(other.weights, factor, weights);
}

void LinearHead::add_product(const DenseVector& input, std::span<Float4> scores) const {
  add_weighted_vectors(
      input.size() * kFloat4Lanes,
      [&](std::size_t dimension) { return &weights[dimension * bias.size()]; },
      [&](std::size_t dimension) { return get_lane(input.data(), dimension); }, bias.size(),
      scores.data());
}

void LinearHead::score(const TextEmbedding& embedding,
                       const std::optional<PolarLabels>& negation_labels,
                       std::vector<Float4>& scores) const {
  scores.assign(bias.size(), Float4{});
  if (negation_labels && !embedding.negated.empty()) {
    add_product(embedding.negated, scores);
    negate_embedding_weights(*negation_labels, scores);
  }
  add_product(embedding.plain, scores);
  add_scaled_vectors(bias, 1, scores);
}

}  // namespace connotation
