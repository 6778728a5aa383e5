// Feature types, and the keys and text of features.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/common/hash.hpp"
#include "core/text/token.hpp"

namespace connotation {

// The numeric values are stored in pages and must not change.
//
// To add a type, append it here, describe it in get_feature_type_info(), emit it from an extractor
// and give it a multiplier in methods/bayes. If its text is not a token or a substring of one, also
// extend format_feature().
enum class FeatureType : std::uint8_t {
  word,
  negated_word,  // a word within kNegationWindow words after a negator
  bigram,
  prefix,
  negated_prefix,
  char_ngram,  // replaces prefixes in scripts where they are not informative
  negated_char_ngram,
  punctuation,
  length,  // the bucket of the text's token count
};

struct FeatureTypeInfo {
  std::string_view name;  // the value of the SQL column `kind`
  bool is_subword = false;
};

// The switch has no default, so that -Wswitch reports a missing type.
constexpr FeatureTypeInfo get_feature_type_info(FeatureType type) {
  switch (type) {
    case FeatureType::word:
      return {.name = "word"};
    case FeatureType::negated_word:
      return {.name = "negated"};
    case FeatureType::bigram:
      return {.name = "pair"};
    case FeatureType::prefix:
      return {.name = "prefix", .is_subword = true};
    case FeatureType::negated_prefix:
      return {.name = "negated prefix", .is_subword = true};
    case FeatureType::char_ngram:
      return {.name = "piece", .is_subword = true};
    case FeatureType::negated_char_ngram:
      return {.name = "negated piece", .is_subword = true};
    case FeatureType::punctuation:
      return {.name = "mark"};
    case FeatureType::length:
      return {.name = "length"};
  }
  return {};
}

inline constexpr std::size_t kFeatureTypeCount = [] {
  std::size_t count = 0;
  while (!get_feature_type_info(static_cast<FeatureType>(count)).name.empty()) {
    ++count;
  }
  return count;
}();

// The maximum number of words after a negator that become negated_word features.
inline constexpr std::size_t kNegationWindow = 4;

constexpr std::string_view get_feature_type_name(FeatureType type) {
  return get_feature_type_info(type).name;
}

constexpr bool is_whole_word(FeatureType type) { return type <= FeatureType::negated_word; }
constexpr bool is_subword(FeatureType type) { return get_feature_type_info(type).is_subword; }

struct Feature {
  std::uint64_t key = 0;    // compute_feature_key() of the type and text
  std::uint32_t token = 0;  // index of the first occurrence; the token count for the end of text
  FeatureType type = FeatureType::word;
  std::uint8_t start = 0;  // for a subword, its byte range in the token is [start, start + size)
  std::uint16_t size = 0;
};

inline constexpr std::size_t kMaxFeatureTextBytes = 2 * kMaxTokenBytes + 1;

// Writes the text of `feature` to `out` and returns its size. `out` must have capacity for
// kMaxFeatureTextBytes + kHashBlockBytes bytes.
std::size_t format_feature(const Feature& feature, const TokenizedText& tokens, char* out);
std::string format_feature(const Feature& feature, const TokenizedText& tokens);

// Compute keys from token hashes.
constexpr std::uint64_t make_feature_key(FeatureType type, std::uint64_t hash) {
  return hash ^ (static_cast<std::uint64_t>(type) * 0x9e3779b97f4a7c15);
}
constexpr std::uint64_t make_bigram_key(std::uint64_t first, std::uint64_t second) {
  return first * 0xd6e8feb86659fd93 + second;  // both are well mixed already
}

// Recomputes the key of a stored feature. kHashBlockBytes bytes after `text` must be readable.
std::uint64_t compute_feature_key(FeatureType type, std::string_view text);

// Returns the word, negated_word or punctuation feature of the token at index `token`.
Feature make_token_feature(const TokenizedText& tokens, std::uint32_t token, FeatureType type);

Feature make_length_feature(std::uint32_t token_count);

inline constexpr std::size_t kMaxSubwords = 4;

// Writes the prefixes or character n-grams of `word` to `out`, which must have capacity for
// kMaxSubwords features, and returns the end of the output. They depend only on word.key, so
// results derived from them can be cached under that key.
Feature* extract_subwords(const Feature& word, const TokenizedText& tokens, Feature* out);

}  // namespace connotation
