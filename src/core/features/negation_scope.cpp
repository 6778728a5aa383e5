#include "core/features/negation_scope.hpp"

#include <algorithm>

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"

namespace connotation {
namespace {

constexpr std::uint32_t kMaxScopeWords = 7;

// The maximum distance from a shifter to a negator that refers back: "but it really is not".
constexpr std::uint32_t kMaxShortClauseTokens = 4;

bool ends_clause(const Token& token) {
  return token.type == TokenType::shifter || token.type == TokenType::sentence_end;
}

// Returns the index of the first token of the clause that ends at index `end`.
std::uint32_t find_clause_start(std::span<const Token> list, std::uint32_t end) {
  for (; end > 0 && !ends_clause(list[end - 1]); --end) {
    check_interrupt_at(end);
  }
  return end;
}

// Returns the clause that the clause-final `negator` refers back to, or an empty range.
TokenRange find_negated_antecedent(const TokenizedText& tokens, std::uint32_t negator) {
  const std::uint32_t start = find_clause_start(tokens.list, negator);
  if (start == 0) {
    return {negator, negator};
  }
  const Token& delimiter = tokens.list[start - 1];
  const bool refers_back = delimiter.type == TokenType::shifter
                               ? negator - start < kMaxShortClauseTokens
                               : negator == start && tokens.text(delimiter) == "?";
  return refers_back ? TokenRange{find_clause_start(tokens.list, start - 1), start - 1}
                     : TokenRange{negator, negator};
}

// Returns the first index from `begin` on at which there is a negator or may be an idiom, or else
// list.size().
std::uint32_t find_scope_start(std::span<const Token> list, std::uint32_t begin,
                               const NegationGrammar* grammar) {
  if (grammar != nullptr) {
    return grammar->idioms.find_candidate(list, begin);
  }
  while (begin < list.size() && list[begin].type != TokenType::negator) {
    ++begin;
  }
  return begin;
}

// Returns true if a scope that includes `previous` does not extend to the next word, `word`.
bool ends_scope(const Token& previous, const Token& word, const NegationGrammar& grammar) {
  return grammar.scope_terminators.contains(word) ||
         (grammar.determiners.contains(word) && !grammar.transparent_words.contains(previous));
}

// Returns the end of the scope of at most `max_words` words that starts at index `begin`.
std::uint32_t find_scope_end(std::span<const Token> list, std::uint32_t begin,
                             std::uint32_t max_words, const NegationGrammar* grammar) {
  std::uint32_t end = begin;
  while (end < list.size() && end - begin < max_words && list[end].type == TokenType::word &&
         (grammar == nullptr || end == begin || !ends_scope(list[end - 1], list[end], *grammar))) {
    ++end;
  }
  return end;
}

}  // namespace

void apply_contrast_multipliers(const TokenizedText& tokens, float before, float after,
                                std::span<float> multipliers) {
  CONNOTATION_ASSERT(multipliers.size() >= tokens.list.size());
  const std::span<const Token> list = tokens.list;
  for (std::uint32_t i = 0; i < list.size(); ++i) {
    check_interrupt_at(i);
    if (list[i].type != TokenType::shifter) [[likely]] {
      continue;
    }
    const std::uint32_t start = find_clause_start(list, i);
    const bool follows_shifter = start > 0 && list[start - 1].type == TokenType::shifter;
    std::fill(&multipliers[follows_shifter ? start - 1 : start], &multipliers[i], before);
    multipliers[i] = after;
    while (i + 1 < list.size() && !ends_clause(list[i + 1])) {
      check_interrupt_at(i);
      multipliers[++i] = after;
    }
  }
}

void find_negation_scopes(const TokenizedText& tokens, const NegationGrammar* grammar,
                          std::vector<NegationScope>& scopes) {
  const std::span<const Token> list = tokens.list;
  scopes.clear();
  for (std::uint32_t i = find_scope_start(list, 0, grammar); i < list.size();
       i = find_scope_start(list, i + 1, grammar)) {
    if (const auto match =
            grammar != nullptr ? grammar->idioms.find_match(list, i) : std::nullopt) {
      if (match->idiom->effect != ScopeEffect::none) {
        const std::uint32_t end =
            find_scope_end(list, match->end, match->idiom->scope_words, grammar);
        scopes.push_back({i, {match->end, end}, {i, end}, match->idiom->effect, true});
      }
      i = match->end - 1;
    } else if (list[i].type == TokenType::negator) {
      const std::uint32_t end = find_scope_end(list, i + 1, kMaxScopeWords, grammar);
      const bool closes_clause = end == i + 1 && (end == list.size() || !list[end].is_word());
      const TokenRange negated =
          closes_clause ? find_negated_antecedent(tokens, i) : TokenRange{i + 1, end};
      if (negated.begin < negated.end) {
        scopes.push_back({i, negated, {std::min(i, negated.begin), end}});
      }
      i = end - 1;  // no idiom starts inside a scope: "not too bad"
    }
  }
}

}  // namespace connotation
