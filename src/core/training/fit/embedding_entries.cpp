#include "core/training/fit/embedding_entries.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/common/error.hpp"
#include "core/common/interrupt.hpp"
#include "core/methods/bayes/embedding_row.hpp"

namespace connotation {
namespace {

// Estimates of the memory that a token's row takes.
constexpr std::size_t kRowBytesPerToken = 32;
constexpr std::size_t kRowBytesPerLabel = 2;

}  // namespace

void check_embedding_row_bytes(std::size_t token_count, std::size_t label_count,
                               std::size_t max_bytes) {
  const std::size_t bytes = token_count * (kRowBytesPerToken + kRowBytesPerLabel * label_count);
  if (bytes > max_bytes) {
    throw Error(ErrorCode::limit_exceeded,
                "embedding set has too many tokens to fit within the memory limit",
                "Use a smaller set or embeddings => 'none', or have a superuser raise "
                "connotation.fit_memory.",
                "The weights of " + std::to_string(token_count) + " tokens for " +
                    std::to_string(label_count) + " labels need " + std::to_string(bytes) +
                    " bytes, and may take " + std::to_string(max_bytes) + ".");
  }
}

EntryStreamPtr make_embedding_entries(const TextEmbedder& embedder, LinearHead head,
                                      std::size_t label_count) {
  const EmbeddingSet& set = embedder.set();
  std::vector<std::pair<std::uint64_t, std::size_t>> tokens_by_key(set.get_token_count());
  for_each_index(tokens_by_key.size(), [&](std::size_t i) {
    tokens_by_key[i] = {compute_embedding_key(set.get_token(i)), i};
  });
  std::size_t comparison_count = 0;
  std::sort(tokens_by_key.begin(), tokens_by_key.end(), [&](const auto& a, const auto& b) {
    check_interrupt_at(comparison_count++);
    return a < b;
  });
  tokens_by_key.erase(std::unique(tokens_by_key.begin(), tokens_by_key.end(),
                                  [](const auto& a, const auto& b) { return a.first == b.first; }),
                      tokens_by_key.end());
  return make_callback_stream([&embedder, label_count, head = std::move(head),
                               tokens = std::move(tokens_by_key), next = std::size_t{0},
                               row = std::string()](FeatureEntry& entry) mutable {
    if (next == tokens.size()) {
      return false;
    }
    const auto [key, token_index] = tokens[next++];
    DenseVector direction(embedder.vector_count());
    embedder.add_token_direction(token_index, 1, direction);
    std::vector<Float4> weights(head.bias.size());
    head.add_product(direction, weights);
    write_embedding_row(embedder.get_token_norm(token_index), weights.data(), label_count, row);
    entry = {.key = key, .type = FeatureType::word, .text = {}, .row = row};
    return true;
  });
}

}  // namespace connotation
