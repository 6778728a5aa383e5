// Rule-based detection of the scope of negators and shifters (contrastive conjunctions).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/features/negation_grammar.hpp"
#include "core/text/token.hpp"

namespace connotation {

// In each sentence with a shifter, sets `multipliers` (indexed by token) to `before` for the tokens
// before the last shifter, and to `after` from that shifter on.
void apply_contrast_multipliers(const TokenizedText& tokens, float before, float after,
                                std::span<float> multipliers);

// The token indexes [begin, end).
struct TokenRange {
  std::uint32_t begin;
  std::uint32_t end;
};

struct NegationScope {
  std::uint32_t negator;     // token index of the negator, or of the start of the idiom
  TokenRange negated_range;  // the candidates for the negated word; may be empty for an idiom
  TokenRange phrase;         // covers negated_range and the negator or idiom
  ScopeEffect effect = ScopeEffect::negate;
  bool is_idiom = false;
};

// Replaces the contents of `scopes`. A negator applies to the words that follow it, as in "not very
// good". If none follow, it applies to the clause before a shifter ("it seemed good, but it is
// not") or to the preceding question ("Is it good? No.").
//
// `grammar`, unless it is null, adds the scopes of idioms and ends scopes earlier. A negator that
// is part of an idiom has no scope of its own.
void find_negation_scopes(const TokenizedText& tokens, const NegationGrammar* grammar,
                          std::vector<NegationScope>& scopes);

}  // namespace connotation
