// Matches idioms: short word patterns that change what a negator, or the words after them, mean.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/text/token.hpp"

namespace connotation {

// What a negator or an idiom does to the polarity of the words in its scope.
enum class ScopeEffect : std::uint8_t {
  none,      // nothing: "I too like it"
  negate,    // inverts it: "not good", "far from good"
  affirm,    // preserves it, in spite of a negator: "never been so happy"
  positive,  // the phrase is positive whatever its words are: "could not be better"
  negative,  // the phrase is negative whatever its words are: "too sweet"
};

struct Idiom {
  ScopeEffect effect;

  // At least two elements, separated by spaces. An element is a list of case-folded words that are
  // separated by "|", or "NEG" for any negator, or "*" for any word. Between two others, "..."
  // skips up to kMaxGapWords words.
  std::string_view pattern;

  // The maximum number of words after the pattern that are in its scope.
  std::uint32_t scope_words = 0;

  // Unless empty, the first matched token or the one before it must be one of these words, which
  // are separated by "|". This covers both "couldn't" and "could not".
  std::string_view auxiliaries = {};
};

// A set of words, stored as token hashes.
class TokenSet {
 public:
  // `words` are separated by "|".
  explicit TokenSet(std::string_view words);

  [[nodiscard]] std::span<const std::uint64_t> hashes() const { return hashes_; }
  [[nodiscard]] bool contains(const Token& token) const;

 private:
  std::vector<std::uint64_t> hashes_;
  std::bitset<256> filter_;  // indexed by hash; rejects most tokens without a search
};

class IdiomMatcher {
 public:
  static constexpr std::size_t kMaxIdioms = 64;
  static constexpr std::uint32_t kMaxGapWords = 4;

  struct Match {
    const Idiom* idiom;
    std::uint32_t end;  // the index after the last matched token
  };

  // `idioms` must outlive the matcher. An earlier idiom takes precedence over a later one.
  explicit IdiomMatcher(std::span<const Idiom> idioms);

  // The prefilter. Returns the first index from `begin` on at which there is a negator or an idiom
  // may start, or else tokens.size(). It visits every token of every short text.
  [[nodiscard]] std::uint32_t find_candidate(std::span<const Token> tokens,
                                             std::uint32_t begin) const {
    IdiomMask started = 0;  // the idioms that can start at the previous token
    for (const Token& token : tokens.subspan(begin)) {
      const std::size_t slot = get_slot(token.hash);
      if ((started & by_second_token_[slot]) != 0) [[unlikely]] {
        return &token - tokens.data() - 1;
      }
      if (token.type == TokenType::negator) [[unlikely]] {
        return &token - tokens.data();
      }
      started = by_first_token_[slot];
    }
    return tokens.size();
  }

  // Returns the idiom that starts at the token index `begin`, if any.
  [[nodiscard]] std::optional<Match> find_match(std::span<const Token> tokens,
                                                std::uint32_t begin) const;

 private:
  using IdiomMask = std::uint64_t;  // bit i represents idioms_[i]
  static constexpr std::size_t kSlotCount = 512;

  struct Element {
    enum class Type : std::uint8_t { listed_word, any_word, negator };

    Type type;
    TokenSet words;
    std::uint32_t max_skipped_words;  // before this element

    [[nodiscard]] bool matches(const Token& token) const;
  };

  struct CompiledIdiom {
    const Idiom* source;
    std::vector<Element> elements;
    TokenSet auxiliaries;
  };

  static std::size_t get_slot(std::uint64_t hash) { return hash % kSlotCount; }
  static std::vector<Element> parse_pattern(std::string_view pattern);

  // Returns the end of the shortest match of `elements` from the token index `begin`.
  static std::optional<std::uint32_t> match_elements(std::span<const Element> elements,
                                                     std::span<const Token> tokens,
                                                     std::uint32_t begin);

  std::vector<CompiledIdiom> idioms_;

  // The idioms whose first or second token can have a hash in each slot.
  std::array<IdiomMask, kSlotCount> by_first_token_{};
  std::array<IdiomMask, kSlotCount> by_second_token_{};
  IdiomMask starts_with_negator_ = 0;
};

}  // namespace connotation
