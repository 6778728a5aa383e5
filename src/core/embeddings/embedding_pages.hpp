// The stored form of an embedding set: a header and numbered pages. docs/architecture.md has the
// layout.
#pragma once

#include <tsl/robin_set.h>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/embeddings/embedding_set.hpp"

namespace connotation {

// Keeps a sum of squared components finite in single precision.
inline constexpr float kMaxEmbeddingMagnitude = 1e9;

struct EmbeddingHeader {
  std::size_t token_count = 0;
  std::size_t dimension_count = 0;
  std::size_t page_bytes = 0;  // of all pages

  [[nodiscard]] std::string serialize() const;
  static EmbeddingHeader parse(std::string_view bytes);
};

// Validates and quantizes vectors, and packs them into pages, which are numbered from 1. Tokens are
// stored as given, so that their normalization can change.
class EmbeddingPageWriter {
 public:
  using PageSink = std::function<void(std::string_view page, std::uint32_t page_number)>;

  explicit EmbeddingPageWriter(PageSink sink) : sink_(std::move(sink)) {}

  // Skips a token that no word can match. Throws, naming `token`, if it is repeated or `vector` is
  // invalid.
  void add(std::string_view token, std::span<const float> vector);

  // Writes the last page. Throws if no token was stored.
  EmbeddingHeader finish();

 private:
  void check_vector(std::string_view token, std::span<const float> vector) const;
  void flush_page();

  PageSink sink_;
  EmbeddingHeader header_;
  std::string page_;
  std::uint32_t page_count_ = 0;
  tsl::robin_set<std::uint64_t> token_hashes_;
};

// `get_next_page` returns the pages in order and then an empty view. Throws ErrorCode::corrupt_data
// unless they are intact and match `header`.
EmbeddingSet read_embedding_pages(const EmbeddingHeader& header,
                                  const std::function<std::string_view()>& get_next_page);

}  // namespace connotation
