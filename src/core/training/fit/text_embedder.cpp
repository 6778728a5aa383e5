#include "core/training/fit/text_embedder.hpp"

#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>

#include "core/common/interrupt.hpp"
#include "core/embeddings/wordpiece.hpp"
#include "core/features/bayes_features.hpp"
#include "core/methods/bayes/embedding_scorer.hpp"
#include "core/methods/bayes/weight_calculator.hpp"

namespace connotation {

// A token's norm is the square root of its norm in the set, scaled to a mean square of 1. Sets give
// frequent words tiny norms, but words such as "who" and "not" can decide a label.
TextEmbedder::TextEmbedder(const EmbeddingSet& set, const LabelSet& labels)
    : set_(set), negation_labels_(find_negation_labels(labels)), scales_(set.get_token_count()) {
  const auto compute_quantized_norm = [](const QuantizedVector& vector) {
    return std::sqrt(
        std::inner_product(vector.values.begin(), vector.values.end(), vector.values.begin(), 0));
  };
  std::vector<double> set_norms(scales_.size());
  for_each_index(scales_.size(), [&](std::size_t i) {
    const QuantizedVector vector = set.get_vector(i);
    if (const double quantized_norm = compute_quantized_norm(vector); quantized_norm > 0) {
      set_norms[i] = quantized_norm * std::abs(vector.scale);
      scales_[i].direction_scale = static_cast<float>(1 / quantized_norm);
    }
  });
  const double total_norm = std::accumulate(set_norms.begin(), set_norms.end(), 0.0);
  for (std::size_t i = 0; total_norm > 0 && i < scales_.size(); ++i) {
    scales_[i].norm =
        static_cast<float>(std::sqrt(set_norms[i] / total_norm * std::ssize(scales_)));
  }
}

void TextEmbedder::add_token_direction(std::size_t token_index, float factor,
                                       DenseVector& sum) const {
  const std::span<const std::int8_t> values = set_.get_vector(token_index).values;
  const float scale = factor * scales_[token_index].direction_scale;
  auto* const lanes = reinterpret_cast<float*>(sum.data());
  for (std::size_t i = 0; i < values.size(); ++i) {
    lanes[i] += scale * static_cast<float>(values[i]);
  }
}

TextEmbedding TextEmbedder::embed(const TokenizedText& tokens) {
  const std::span<const float> multipliers =
      compute_position_multipliers(tokens, state_.position_multipliers);
  TextEmbedding embedding{DenseVector(vector_count()), {}};
  float squared_norm = 0;
  for (const Feature& unigram : extract_text_features(tokens, state_.features).unigrams) {
    if (!is_whole_word(unigram.type)) {
      continue;
    }
    check_interrupt();
    const bool is_negated = unigram.type == FeatureType::negated_word && negation_labels_;
    DenseVector& sum = is_negated ? embedding.negated : embedding.plain;
    sum.resize(vector_count());
    split_word(
        tokens.text(tokens.list[unigram.token]),
        [&](std::string_view piece) { return set_.find_token(piece); },
        [&](std::uint32_t token_index) {
          const float norm = get_token_norm(token_index);
          add_token_direction(token_index, multipliers[unigram.token] * norm, sum);
          squared_norm += multipliers[unigram.token] * norm * norm;
        });
  }
  const float scale = get_embedding_scale(squared_norm);
  for (DenseVector* sum : {&embedding.plain, &embedding.negated}) {
    for (Float4& lanes : *sum) {
      lanes *= scale;
    }
  }
  return embedding;
}

}  // namespace connotation
