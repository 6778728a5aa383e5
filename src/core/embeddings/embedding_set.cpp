#include "core/embeddings/embedding_set.hpp"

#include <algorithm>
#include <utility>

#include "core/common/assert.hpp"
#include "core/common/hash.hpp"
#include "core/embeddings/wordpiece.hpp"

namespace connotation {

void EmbeddingSet::reserve(std::size_t token_count) {
  tokens_.reserve(token_count);
  values_.reserve(token_count * dimension_count_);
  scales_.reserve(token_count);
  indexes_.reserve(token_count);
}

void EmbeddingSet::add(std::string_view token, QuantizedVector vector) {
  CONNOTATION_ASSERT(vector.values.size() == dimension_count_);
  std::string normalized = normalize_embedding_token(token);
  if (normalized.empty()) {
    return;
  }
  const auto [entry, is_new] =
      indexes_.try_emplace(hash_bytes(normalized), static_cast<std::uint32_t>(tokens_.size()));
  if (is_new) {
    tokens_.push_back(std::move(normalized));
    values_.insert(values_.end(), vector.values.begin(), vector.values.end());
    scales_.push_back(vector.scale);
  } else if (normalized == token) {
    std::copy_n(vector.values.data(), dimension_count_,
                values_.data() + entry->second * dimension_count_);
    scales_[entry->second] = vector.scale;
  }
}

std::optional<std::uint32_t> EmbeddingSet::find_token(std::string_view token) const {
  const auto found = indexes_.find(hash_bytes(token));
  return found == indexes_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace connotation
