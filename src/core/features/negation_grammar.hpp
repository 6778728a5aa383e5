// The language-specific data of negation scope detection. Only scoring uses it, so unlike the
// negator and shifter lists it can change without affecting stored counts.
#pragma once

#include "core/features/idiom_matcher.hpp"
#include "core/text/language_config.hpp"

namespace connotation {

struct NegationGrammar {
  IdiomMatcher idioms;

  // Words that start an adjunct or another clause, and so end a scope: "no apology | for the
  // delay".
  TokenSet scope_terminators;

  // Words that start a noun phrase. As the object of a verb, it is outside the scope, because only
  // the verb is negated: "never fixed | the broken heater".
  TokenSet determiners;

  // Words that pass negation on to a following noun phrase: "did not have a good time".
  TokenSet transparent_words;
};

// Returns true for the default locale and for any variety of English.
bool is_english(const LanguageConfig& language);

// Returns null if `language` has no grammar, or if its empty negator list turns negation off.
const NegationGrammar* find_negation_grammar(const LanguageConfig& language);

}  // namespace connotation
