// The pairwise similarity of texts, which needs no labels.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "core/embeddings/embedding_set.hpp"

namespace connotation {

// Returns a square matrix: the cosine similarity of the texts' tf-idf vectors, plus that of their
// centered embeddings unless `embedding_set` is null. Each text must have a word.
std::vector<float> compute_similarities(std::span<const std::string_view> texts,
                                        const ModelConfig& config,
                                        const EmbeddingSet* embedding_set);

}  // namespace connotation
