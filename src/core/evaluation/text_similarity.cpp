#include "core/evaluation/text_similarity.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "core/common/interrupt.hpp"
#include "core/training/fit/text_embedder.hpp"

namespace connotation {
namespace {

// Bounds the size of the inverted index.
constexpr std::size_t kMaxWordsPerText = 512;

// Accumulates the lower triangle of a symmetric matrix.
class SimilarityMatrix {
 public:
  explicit SimilarityMatrix(std::size_t size) : size_(size), values_(size * size) {}

  // Element j of the result is the similarity of texts `index` and j, for j <= index.
  float* get_row(std::size_t index) { return &values_[index * size_]; }

  std::vector<float> finish() && {
    for (std::size_t i = 0; i < size_; ++i) {
      check_interrupt();
      for (std::size_t j = 0; j < i; ++j) {
        get_row(j)[i] = get_row(i)[j];
      }
    }
    return std::move(values_);
  }

 private:
  std::size_t size_;
  std::vector<float> values_;
};

// For each word's hash, the ascending indexes of the texts that have it.
using InvertedIndex = std::map<std::uint64_t, std::vector<std::uint32_t>>;

void add_postings(const TokenizedText& tokens, std::uint32_t text_index, InvertedIndex& index) {
  for (const Token& token : tokens.list.first(std::min(tokens.list.size(), kMaxWordsPerText))) {
    if (token.is_word()) {
      std::vector<std::uint32_t>& postings = index[token.hash];
      if (postings.empty() || postings.back() != text_index) {
        postings.push_back(text_index);
      }
    }
  }
}

void add_word_similarities(const InvertedIndex& index, std::size_t text_count,
                           SimilarityMatrix& matrix) {
  const auto get_squared_idf = [&](const std::vector<std::uint32_t>& postings) {
    const double idf =
        std::log(static_cast<double>(text_count + 1) / static_cast<double>(postings.size()));
    return static_cast<float>(idf * idf);
  };
  std::vector<float> scales(text_count);
  for (const auto& [hash, postings] : index) {
    const float squared_idf = get_squared_idf(postings);
    for (const std::uint32_t text_index : postings) {
      scales[text_index] += squared_idf;
    }
  }
  for (float& scale : scales) {
    scale = scale > 0 ? 1 / std::sqrt(scale) : 0;
  }
  for (const auto& [hash, postings] : index) {
    check_interrupt();
    const float squared_idf = get_squared_idf(postings);
    for (std::size_t i = 0; i < postings.size(); ++i) {
      float* const row = matrix.get_row(postings[i]);
      const float weight = squared_idf * scales[postings[i]];
      for (std::size_t j = 0; j <= i; ++j) {
        row[postings[j]] += weight * scales[postings[j]];
      }
    }
  }
}

void add_embedding_similarities(std::vector<DenseVector> vectors, SimilarityMatrix& matrix) {
  DenseVector mean(vectors.front().size());
  for (const DenseVector& vector : vectors) {
    add_scaled_vectors(vector, 1.0F / static_cast<float>(vectors.size()), mean);
  }
  std::vector<float> scales;
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    check_interrupt();
    // A text that has no known piece keeps the zero vector, and so resembles no other.
    if (compute_dot_product(vectors[i], vectors[i]) > 0) {
      add_scaled_vectors(mean, -1, vectors[i]);
    }
    const float squared_norm = compute_dot_product(vectors[i], vectors[i]);
    scales.push_back(std::isnormal(squared_norm) ? 1 / std::sqrt(squared_norm) : 0);
    float* const row = matrix.get_row(i);
    for (std::size_t j = 0; j <= i; ++j) {
      row[j] += compute_dot_product(vectors[i], vectors[j]) * scales[i] * scales[j];
    }
  }
}

}  // namespace

std::vector<float> compute_similarities(std::span<const std::string_view> texts,
                                        const ModelConfig& config,
                                        const EmbeddingSet* embedding_set) {
  std::optional<TextEmbedder> embedder;
  if (embedding_set != nullptr) {
    embedder.emplace(*embedding_set, config.labels());
  }
  InvertedIndex index;
  std::vector<DenseVector> vectors;
  ScoringState state;
  for (std::uint32_t i = 0; i < texts.size(); ++i) {
    check_interrupt();
    const TokenizedText tokens = config.tokenize(texts[i], state);
    add_postings(tokens, i, index);
    if (embedder) {
      TextEmbedding embedding = embedder->embed(tokens);
      add_scaled_vectors(embedding.negated, 1, embedding.plain);
      vectors.push_back(std::move(embedding.plain));
    }
  }

  SimilarityMatrix matrix(texts.size());
  add_word_similarities(index, texts.size(), matrix);
  if (!vectors.empty()) {
    add_embedding_similarities(std::move(vectors), matrix);
  }
  return std::move(matrix).finish();
}

}  // namespace connotation
