// A linear function from dense vectors to one score per label.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/common/float4.hpp"
#include "core/model/label_set.hpp"
#include "core/training/fit/text_embedder.hpp"

namespace connotation {

// Scores are indexed by LabelId.
struct LinearHead {
  // Creates the zero function.
  LinearHead(std::size_t input_vector_count, std::size_t label_count)
      : bias(get_vector_count(label_count)),
        weights(input_vector_count * kFloat4Lanes * bias.size()) {}

  // Returns the weights of one input dimension.
  [[nodiscard]] Float4* get_weights(std::size_t dimension) {
    return &weights[dimension * bias.size()];
  }

  void set_label_weights(LabelId label, const DenseVector& label_weights);
  [[nodiscard]] DenseVector get_label_weights(LabelId label) const;

  // Adds `factor` times `other`, which must have the same shape.
  void add(const LinearHead& other, float factor);

  // Adds the product of `input` and the weights to `scores`.
  void add_product(const DenseVector& input, std::span<Float4> scores) const;

  // Replaces `scores`, including the bias.
  void score(const TextEmbedding& embedding, const std::optional<PolarLabels>& negation_labels,
             std::vector<Float4>& scores) const;

  std::vector<Float4> bias;
  std::vector<Float4> weights;  // by input dimension, then label
};

}  // namespace connotation
