// Recognizes negators and shifters. Few tokens are keywords, so a branch-free prefilter rejects
// most tokens before the hash table lookup.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "core/text/language_config.hpp"
#include "core/text/token.hpp"

namespace connotation {

class KeywordMatcher {
 public:
  explicit KeywordMatcher(const LanguageConfig& language);

  // The prefilter. Returns 1 for every keyword and 0 for nearly all other tokens. One byte before
  // and one byte after the token must be readable.
  [[nodiscard]] std::uint8_t may_match(std::uint64_t hash, const char* text,
                                       std::size_t size) const {
    return by_hash_[hash % by_hash_.size()] | by_second_byte_[static_cast<unsigned char>(text[1])] |
           by_second_last_byte_[static_cast<unsigned char>(*(text + size - 2))];
  }

  // Returns the type of the matching keyword, or else token.type. An exact match takes precedence
  // over a wildcard pattern, and a longer pattern over a shorter one.
  [[nodiscard]] TokenType get_token_type(const Token& token, std::string_view text) const;

 private:
  enum class MatchType : std::uint8_t { exact, prefix, suffix };

  // `hash` is that of an entry without its wildcard.
  static std::uint64_t make_key(std::uint64_t hash, MatchType match_type) {
    return hash + static_cast<std::uint64_t>(match_type);
  }

  void add(std::string_view entry, TokenType type);

  // Returns TokenType::word if there is no such keyword.
  [[nodiscard]] TokenType find(std::uint64_t hash, MatchType match_type) const;

  // Prefilter tables. A pattern is indexed by the second byte from its anchored end, because
  // that byte is rare for "*n't".
  std::array<std::uint8_t, 4096> by_hash_{};
  std::array<std::uint8_t, 256> by_second_byte_{};
  std::array<std::uint8_t, 256> by_second_last_byte_{};

  tsl::robin_map<std::uint64_t, TokenType> keywords_;
  std::vector<std::pair<std::size_t, MatchType>> patterns_;  // distinct lengths, longest first
};

}  // namespace connotation
