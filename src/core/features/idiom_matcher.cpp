#include "core/features/idiom_matcher.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/common/assert.hpp"
#include "core/common/hash.hpp"

namespace connotation {
namespace {

// Removes the text up to and including the first `separator`, and returns the part before it.
std::string_view take_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

}  // namespace

TokenSet::TokenSet(std::string_view words) {
  while (!words.empty()) {
    hashes_.push_back(hash_token(take_field(words, '|')));
    filter_.set(hashes_.back() % filter_.size());
  }
}

bool TokenSet::contains(const Token& token) const {
  return filter_[token.hash % filter_.size()] &&
         std::find(hashes_.begin(), hashes_.end(), token.hash) != hashes_.end();
}

bool IdiomMatcher::Element::matches(const Token& token) const {
  switch (type) {
    case Type::listed_word:
      return words.contains(token);
    case Type::any_word:
      return token.type == TokenType::word;
    case Type::negator:
      return token.type == TokenType::negator;
  }
  return false;
}

std::vector<IdiomMatcher::Element> IdiomMatcher::parse_pattern(std::string_view pattern) {
  std::vector<Element> elements;
  std::uint32_t gap_words = 0;
  while (!pattern.empty()) {
    const std::string_view field = take_field(pattern, ' ');
    if (field == "...") {
      gap_words = kMaxGapWords;
      continue;
    }
    const Element::Type type = field == "NEG" ? Element::Type::negator
                               : field == "*" ? Element::Type::any_word
                                              : Element::Type::listed_word;
    elements.push_back({type, TokenSet(type == Element::Type::listed_word ? field : ""),
                        std::exchange(gap_words, 0)});
  }
  CONNOTATION_ASSERT(elements.size() >= 2 && gap_words == 0);
  CONNOTATION_ASSERT(elements[0].type != Element::Type::any_word &&
                     elements[0].max_skipped_words == 0);
  return elements;
}

IdiomMatcher::IdiomMatcher(std::span<const Idiom> idioms) {
  CONNOTATION_ASSERT(idioms.size() <= kMaxIdioms);
  for (const Idiom& idiom : idioms) {
    const IdiomMask bit = IdiomMask{1} << idioms_.size();
    idioms_.push_back({&idiom, parse_pattern(idiom.pattern), TokenSet(idiom.auxiliaries)});
    const Element& first = idioms_.back().elements[0];
    const Element& second = idioms_.back().elements[1];
    starts_with_negator_ |= first.type == Element::Type::negator ? bit : 0;
    for (const std::uint64_t hash : first.words.hashes()) {
      by_first_token_[get_slot(hash)] |= bit;
    }
    for (const std::uint64_t hash : second.words.hashes()) {
      by_second_token_[get_slot(hash)] |= bit;
    }
    if (second.type != Element::Type::listed_word || second.max_skipped_words > 0) {
      for (IdiomMask& mask : by_second_token_) {
        mask |= bit;
      }
    }
  }
}

// The recursion depth is at most the number of elements in a pattern.
// NOLINTNEXTLINE(misc-no-recursion)
std::optional<std::uint32_t> IdiomMatcher::match_elements(std::span<const Element> elements,
                                                          std::span<const Token> tokens,
                                                          std::uint32_t begin) {
  if (elements.empty()) {
    return begin;
  }
  const Element& element = elements.front();
  for (std::uint32_t i = begin; i < tokens.size() && i - begin <= element.max_skipped_words; ++i) {
    if (element.matches(tokens[i])) {
      if (const auto end = match_elements(elements.subspan(1), tokens, i + 1)) {
        return end;
      }
    }
    if (tokens[i].type != TokenType::word) {
      break;
    }
  }
  return std::nullopt;
}

std::optional<IdiomMatcher::Match> IdiomMatcher::find_match(std::span<const Token> tokens,
                                                            std::uint32_t begin) const {
  if (begin + 1 >= tokens.size()) {
    return std::nullopt;
  }
  const Token& first = tokens[begin];
  IdiomMask candidates = (by_first_token_[get_slot(first.hash)] |
                          (first.type == TokenType::negator ? starts_with_negator_ : 0)) &
                         by_second_token_[get_slot(tokens[begin + 1].hash)];
  for (; candidates != 0; candidates &= candidates - 1) {
    const CompiledIdiom& idiom = idioms_[std::countr_zero(candidates)];
    if (!idiom.auxiliaries.hashes().empty() && !idiom.auxiliaries.contains(first) &&
        (begin == 0 || !idiom.auxiliaries.contains(tokens[begin - 1]))) {
      continue;
    }
    if (const auto end = match_elements(idiom.elements, tokens, begin)) {
      return Match{idiom.source, *end};
    }
  }
  return std::nullopt;
}

}  // namespace connotation
