// The Unicode properties that the tokenizer needs, cached per code point.
#pragma once

#include <unicode/unorm2.h>

#include <cstdint>

#include "core/text/code_point_cache.hpp"
#include "core/text/token.hpp"

namespace connotation {

// "Starter" is used as in UAX #15: normalization never combines it with a preceding code point.
struct CharProperties {
  char16_t simple_folding;  // the single stable starter that this starter folds to, or 0
  bool computed : 1;        // false in an empty cache entry
  bool starter : 1;
  bool stable : 1;             // unchanged by normalization, except for canonical reordering
  bool is_blank : 1;           // whitespace, control or default-ignorable
  bool is_combining_mark : 1;  // general category M
  bool is_dictionary : 1;      // in a script that ICU splits with a dictionary
  bool needs_substitute : 1;   // the running ICU disagrees with the pinned word break class
  TokenType type;              // type of a token that starts with this code point

  [[nodiscard]] bool is_computed() const { return computed; }
};

// Whether `code_point` is a curly quote or an accent commonly typed as an apostrophe.
constexpr bool is_apostrophe(UChar32 code_point) {
  return code_point == u'’' || code_point == u'‘' || code_point == u'‛' || code_point == u'ʼ' ||
         code_point == u'´' || code_point == u'′' || code_point == u'`';
}

// Whether folding must ignore ICU's data for `code_point`, and treat it as unassigned: as a stable
// starter that combines with nothing.
bool is_normalization_inert(UChar32 code_point);

// May allocate, so call it inside call_icu().
const UNormalizer2* get_nfkc_casefold_normalizer();

CharProperties compute_char_properties(UChar32 code_point);

inline CharProperties get_char_properties(UChar32 code_point) {
  return get_cached<compute_char_properties>(code_point);
}

}  // namespace connotation
