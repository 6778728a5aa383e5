// Pretrained static word embeddings in memory.
#pragma once

#include <tsl/robin_map.h>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace connotation {

inline constexpr std::size_t kMaxEmbeddingTokens = 2'000'000;
inline constexpr std::size_t kMaxEmbeddingDimensions = 1024;

// Component i of the vector is values[i] * scale.
struct QuantizedVector {
  std::span<const std::int8_t> values;
  float scale = 0;
};

// Tokens are numbered from 0, in the order of their addition.
class EmbeddingSet {
 public:
  explicit EmbeddingSet(std::size_t dimension_count) : dimension_count_(dimension_count) {}

  void reserve(std::size_t token_count);

  // Adds normalize_embedding_token(token), unless that is empty. Among tokens with the same
  // normalized form, the one that was given in that form supplies the vector, or else the first.
  void add(std::string_view token, QuantizedVector vector);

  [[nodiscard]] std::size_t get_token_count() const { return tokens_.size(); }
  [[nodiscard]] std::size_t get_dimension_count() const { return dimension_count_; }

  // Returns the index of the normalized `token`. This is the lookup function for split_word().
  [[nodiscard]] std::optional<std::uint32_t> find_token(std::string_view token) const;

  // The token is normalized, and has at most kMaxTokenBytes.
  [[nodiscard]] std::string_view get_token(std::size_t index) const { return tokens_[index]; }

  [[nodiscard]] QuantizedVector get_vector(std::size_t index) const {
    return {{values_.data() + index * dimension_count_, dimension_count_}, scales_[index]};
  }

 private:
  std::size_t dimension_count_;
  std::vector<std::string> tokens_;
  std::vector<std::int8_t> values_;
  std::vector<float> scales_;
  tsl::robin_map<std::uint64_t, std::uint32_t> indexes_;  // by hash_bytes() of the token
};

}  // namespace connotation
