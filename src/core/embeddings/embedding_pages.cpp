#include "core/embeddings/embedding_pages.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/common/error.hpp"
#include "core/common/hash.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/message_format.hpp"
#include "core/embeddings/wordpiece.hpp"
#include "core/format/codec.hpp"

namespace connotation {
namespace {

constexpr std::uint64_t kEmbeddingFormatVersion = 1;
constexpr std::size_t kTargetPageBytes = std::size_t{256} << 10;
constexpr float kMaxQuantizedValue = 127;

// Appends a scale and one signed byte per component. The largest component maps to ±127.
void write_quantized(std::string& out, std::span<const float> vector) {
  float max_magnitude = 0;
  for (const float component : vector) {
    max_magnitude = std::max(max_magnitude, std::abs(component));
  }
  const float scale = max_magnitude / kMaxQuantizedValue;
  write_fixed(out, std::bit_cast<std::uint32_t>(scale));
  for (const float component : vector) {
    out += static_cast<char>(std::isnormal(scale) ? std::lround(component / scale) : 0);
  }
}

QuantizedVector read_quantized(ByteReader& reader, std::size_t dimension_count) {
  const auto scale = std::bit_cast<float>(reader.read_fixed<std::uint32_t>());
  if (!(scale >= 0 && scale <= kMaxEmbeddingMagnitude / kMaxQuantizedValue)) {
    throw_corrupt_data("A vector has the invalid scale " + format_double(scale) + ".");
  }
  const char* values = reader.read_bytes(dimension_count).data();
  return {{reinterpret_cast<const std::int8_t*>(values), dimension_count}, scale};
}

}  // namespace

std::string EmbeddingHeader::serialize() const {
  std::string bytes;
  write_varint(bytes, kEmbeddingFormatVersion);
  write_varint(bytes, token_count);
  write_varint(bytes, dimension_count);
  write_varint(bytes, page_bytes);
  append_checksum(bytes);
  return bytes;
}

EmbeddingHeader EmbeddingHeader::parse(std::string_view bytes) {
  ByteReader reader(verify_checksum(bytes));
  if (const std::uint64_t version = reader.read_varint(); version != kEmbeddingFormatVersion) {
    throw Error(ErrorCode::unsupported,
                "unknown embedding format version " + std::to_string(version),
                "Load the set again.");
  }
  const EmbeddingHeader header{.token_count = reader.read_count(kMaxEmbeddingTokens),
                               .dimension_count = reader.read_count(kMaxEmbeddingDimensions),
                               .page_bytes = reader.read_varint()};
  if (header.dimension_count == 0 ||
      header.page_bytes < header.token_count * header.dimension_count) {
    throw_corrupt_data("The header's sizes are inconsistent.");
  }
  return header;
}

void EmbeddingPageWriter::add(std::string_view token, std::span<const float> vector) {
  check_vector(token, vector);
  header_.dimension_count = vector.size();
  if (normalize_embedding_token(token).empty()) {
    return;
  }
  if (!token_hashes_.insert(hash_bytes(token)).second) {
    throw Error(ErrorCode::invalid_argument, "token " + quote_value(token) + " is repeated",
                "The query must return one row for each token.");
  }
  if (++header_.token_count > kMaxEmbeddingTokens) {
    throw Error(ErrorCode::limit_exceeded, "too many tokens for an embedding set",
                "A set can have at most " + std::to_string(kMaxEmbeddingTokens) +
                    " tokens. Keep the most frequent ones.");
  }
  if (page_.empty()) {
    write_varint(page_, ++page_count_);
  }
  write_string(page_, token);
  write_quantized(page_, vector);
  if (page_.size() >= kTargetPageBytes) {
    flush_page();
  }
}

EmbeddingHeader EmbeddingPageWriter::finish() {
  if (header_.token_count == 0) {
    throw Error(ErrorCode::invalid_argument, "query returned no tokens",
                "An embedding set needs at least one token that is not blank and has no space.");
  }
  if (!page_.empty()) {
    flush_page();
  }
  return header_;
}

void EmbeddingPageWriter::check_vector(std::string_view token,
                                       std::span<const float> vector) const {
  const auto describe = [&](const std::string& problem) {
    return "vector of token " + quote_value(token) + " has " + problem;
  };
  if (vector.empty() || vector.size() > kMaxEmbeddingDimensions) {
    throw Error(vector.empty() ? ErrorCode::invalid_argument : ErrorCode::limit_exceeded,
                describe(std::to_string(vector.size()) + " dimensions"),
                "A vector must have from 1 to " + std::to_string(kMaxEmbeddingDimensions) + ".");
  }
  if (header_.dimension_count != 0 && vector.size() != header_.dimension_count) {
    throw Error(ErrorCode::invalid_argument,
                describe(std::to_string(vector.size()) + " dimensions, but earlier ones have " +
                         std::to_string(header_.dimension_count)));
  }
  for (const float component : vector) {
    if (!(std::abs(component) <= kMaxEmbeddingMagnitude)) {
      throw Error(
          ErrorCode::invalid_argument,
          describe("the component " + (std::isnan(component) ? "NaN" : format_double(component))),
          "Each component must be finite, with a magnitude of at most " +
              format_double(kMaxEmbeddingMagnitude) + ".");
    }
  }
}

void EmbeddingPageWriter::flush_page() {
  append_checksum(page_);
  header_.page_bytes += page_.size();
  sink_(page_, page_count_);
  page_.clear();
}

EmbeddingSet read_embedding_pages(const EmbeddingHeader& header,
                                  const std::function<std::string_view()>& get_next_page) {
  EmbeddingSet set(header.dimension_count);
  set.reserve(header.token_count);
  std::size_t token_count = 0;
  std::uint64_t page_number = 0;
  for (std::string_view page = get_next_page(); !page.empty(); page = get_next_page()) {
    ByteReader reader(verify_checksum(page));
    if (reader.read_varint() != ++page_number) {
      throw_corrupt_data("Page " + std::to_string(page_number) + " is missing.");
    }
    for (; !reader.at_end(); ++token_count) {
      const std::string_view token = reader.read_utf8();
      set.add(token, read_quantized(reader, header.dimension_count));
    }
    check_interrupt();
  }
  if (token_count != header.token_count) {
    throw_corrupt_data("The pages have " + std::to_string(token_count) + " tokens instead of " +
                       std::to_string(header.token_count) + ".");
  }
  return set;
}

}  // namespace connotation
