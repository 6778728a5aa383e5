#include "core/features/feature.hpp"

#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

namespace connotation {
namespace {

constexpr std::array<std::size_t, 3> kPrefixLengths{3, 5, 7};  // in code points

// Words whose first UTF-8 byte is at least 0xd7 (Hebrew and later blocks) get character n-grams
// instead of prefixes: most of those languages attach clitics to the front of a word or do not use
// spaces. From 0xe3 (U+3000: kana, Han, Hangul) each character is a syllable, so n is 1.
constexpr unsigned char kFirstNgramLeadByte = 0xd7;
constexpr std::size_t kNgramLength = 3;
constexpr unsigned char kFirstIdeographicLeadByte = 0xe3;

// Writes the bucket that contains `token_count` and returns the number of bytes written. There are
// two buckets per power of two: 4-5, 6-7, 8-11, 12-15 and so on.
std::size_t format_length_bucket(std::size_t token_count, char* out) {
  const std::size_t width = std::max<std::size_t>(std::bit_floor(token_count) / 2, 1);
  const std::size_t lower_bound = token_count & ~(width - 1);
  char* const end = out + kMaxTokenBytes;
  char* next = std::to_chars(out, end, lower_bound).ptr;
  if (width > 1) {
    *next = '-';
    next = std::to_chars(next + 1, end, lower_bound + width - 1).ptr;
  }
  return next - out;
}

}  // namespace

std::size_t format_feature(const Feature& feature, const TokenizedText& tokens, char* out) {
  // Copying a whole block avoids a call that branches on the size.
  const auto copy_token = [&](std::size_t index, char* destination) -> std::size_t {
    if (index >= tokens.list.size()) {
      return 0;  // the start and the end of the text are formatted as empty strings
    }
    const std::string_view text = tokens.text(tokens.list[index]);
    std::memcpy(destination, text.data(), kHashBlockBytes);
    return text.size() <= kHashBlockBytes ? text.size() : text.copy(destination, kMaxTokenBytes);
  };
  if (feature.type == FeatureType::bigram) {
    std::size_t size = copy_token(std::size_t{feature.token} - 1, out);
    out[size++] = ' ';
    return size + copy_token(feature.token, out + size);
  }
  if (feature.type == FeatureType::length) {
    return format_length_bucket(tokens.list.size(), out);
  }
  if (feature.start > 0) {
    return tokens.text(tokens.list[feature.token]).copy(out, feature.size, feature.start);
  }
  const std::size_t token_bytes = copy_token(feature.token, out);
  return is_subword(feature.type) ? feature.size : token_bytes;
}

std::string format_feature(const Feature& feature, const TokenizedText& tokens) {
  std::array<char, kMaxFeatureTextBytes + kHashBlockBytes> buffer{};
  return {buffer.data(), format_feature(feature, tokens, buffer.data())};
}

std::uint64_t compute_feature_key(FeatureType type, std::string_view text) {
  const auto hash = [](std::string_view token) { return hash_padded(token.data(), token.size()); };
  if (type != FeatureType::bigram) {
    return make_feature_key(type, hash(text));
  }
  const std::size_t space = std::min(text.find(' '), text.size());
  const std::string_view second = text.substr(std::min(space + 1, text.size()));
  return make_bigram_key(hash(text.substr(0, space)), hash(second));
}

Feature make_token_feature(const TokenizedText& tokens, std::uint32_t token, FeatureType type) {
  return {make_feature_key(type, tokens.list[token].hash), token, type};
}

Feature make_length_feature(std::uint32_t token_count) {
  const auto compute_key = [](std::size_t length) {
    std::array<char, kMaxFeatureTextBytes> text{};
    return compute_feature_key(FeatureType::length,
                               {text.data(), format_length_bucket(length, text.data())});
  };
  static const auto precomputed_keys = [&] {
    std::array<std::uint64_t, 128> keys{};
    for (std::size_t length = 0; length < keys.size(); ++length) {
      keys[length] = compute_key(length);
    }
    return keys;
  }();
  return {token_count < precomputed_keys.size() ? precomputed_keys[token_count]
                                                : compute_key(token_count),
          token_count, FeatureType::length};
}

Feature* extract_subwords(const Feature& word, const TokenizedText& tokens, Feature* out) {
  if (!is_whole_word(word.type) || tokens.list[word.token].type == TokenType::emoji) {
    return out;
  }
  const bool negated = word.type == FeatureType::negated_word;
  const char* const text = tokens.bytes + tokens.list[word.token].offset;
  const std::size_t word_size = tokens.list[word.token].size;
  const auto make_subword = [&](FeatureType type, std::uint8_t start, std::uint8_t size,
                                std::uint64_t hash) {
    return Feature{make_feature_key(type, hash), word.token, type, start, size};
  };
  if (const auto lead = static_cast<unsigned char>(*text); lead >= kFirstNgramLeadByte) {
    const std::size_t width = lead >= kFirstIdeographicLeadByte ? 1 : kNgramLength;
    std::array<std::uint8_t, kMaxSubwords + kNgramLength> bounds{};
    for (std::size_t i = 1; i < kMaxSubwords + width && bounds[i - 1] < word_size; ++i) {
      bounds[i] = bounds[i - 1];
      U8_FWD_1_UNSAFE(text, bounds[i]);
      if (i >= width) {
        const std::uint8_t start = bounds[i - width];
        const std::string_view ngram(text + start, bounds[i] - start);
        *out++ = make_subword(negated ? FeatureType::negated_char_ngram : FeatureType::char_ngram,
                              start, ngram.size(), hash_padded(ngram.data(), ngram.size()));
      }
    }
    return out;
  }
  std::uint8_t end = 0;
  // If the first seven bytes are ASCII, as in most words, prefix lengths are byte counts.
  const bool ascii = (XXH_readLE64(text) & 0x80808080808080) == 0;
  std::size_t code_point_count = 0;
  for (const std::size_t prefix_length : kPrefixLengths) {
    if (ascii) {
      code_point_count = end = std::min<std::size_t>(prefix_length, word_size);
    }
    for (; !ascii && code_point_count < prefix_length && end < word_size; ++code_point_count) {
      U8_FWD_1_UNSAFE(text, end);
    }
    *out = make_subword(negated ? FeatureType::negated_prefix : FeatureType::prefix, 0, end,
                        hash_padded(text, end));
    out += code_point_count == prefix_length ? 1 : 0;
  }
  return out;
}

}  // namespace connotation
