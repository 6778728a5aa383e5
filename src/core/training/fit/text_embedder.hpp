// Converts texts to dense vectors, with the normalization of EmbeddingScorer.
#pragma once

#include <cstddef>
#include <optional>

#include <vector>

#include "core/common/float4.hpp"
#include "core/embeddings/embedding_set.hpp"
#include "core/methods/scoring_state.hpp"
#include "core/model/label_set.hpp"
#include "core/text/token.hpp"
#include "core/training/fit/dense_vector.hpp"

namespace connotation {

// The normalized sums of the vectors of a text's pieces.
struct TextEmbedding {
  DenseVector plain;
  DenseVector negated;  // empty unless there are negated words and find_negation_labels()
};

class TextEmbedder {
 public:
  // `set` must outlive this object.
  TextEmbedder(const EmbeddingSet& set, const LabelSet& labels);

  [[nodiscard]] const EmbeddingSet& set() const { return set_; }
  [[nodiscard]] const std::optional<PolarLabels>& negation_labels() const {
    return negation_labels_;
  }

  // The size of a DenseVector.
  [[nodiscard]] std::size_t vector_count() const {
    return get_vector_count(set_.get_dimension_count());
  }

  // `tokens` must not be empty.
  TextEmbedding embed(const TokenizedText& tokens);

  // A token's vector is its direction, a unit vector, times this norm.
  [[nodiscard]] float get_token_norm(std::size_t token_index) const {
    return scales_[token_index].norm;
  }

  // Adds `factor` times the direction of a token to `sum`.
  void add_token_direction(std::size_t token_index, float factor, DenseVector& sum) const;

 private:
  struct TokenScale {
    float norm = 0;
    float direction_scale = 0;  // converts the quantized values to a unit vector
  };

  const EmbeddingSet& set_;
  std::optional<PolarLabels> negation_labels_;
  std::vector<TokenScale> scales_;
  ScoringState state_;
};

}  // namespace connotation
