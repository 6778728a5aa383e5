// Active learning: chooses the texts whose labels would teach a model most.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/classifier/classifier.hpp"
#include "core/embeddings/embedding_set.hpp"

namespace connotation {

inline constexpr std::size_t kMaxSuggestions = 1000;

struct Suggestion {
  std::size_t text_index;

  // Both are std::nullopt if there is no prediction, and the label is also on a tie.
  std::optional<LabelId> predicted_label;
  std::optional<double> margin;  // between the probabilities of the top two labels
};

// Returns up to `max_count` of the `texts` that have a word, most useful first. `texts` must be in
// random order. get_classifier() is called for each text, and need not be ready(). `embedding_set`
// may be null.
std::vector<Suggestion> suggest_texts(std::span<const std::string_view> texts,
                                      std::size_t max_count,
                                      const std::function<Classifier&()>& get_classifier,
                                      const EmbeddingSet* embedding_set);

}  // namespace connotation
