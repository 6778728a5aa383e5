// The character classes that determine tokens, pinned to Unicode 15.0.
//
// Stored counts refer to tokens, but ICU's properties change between releases: Unicode 17 removed
// Extended_Pictographic from 660 symbols such as U+2605 BLACK STAR. Code that affects tokens must
// therefore get its classes here, or through the cache in char_properties.hpp.
#pragma once

#include <unicode/umachine.h>

#include <cstdint>

#include "core/text/token.hpp"

namespace connotation {

// Returns the type of a token that starts with `code_point`.
TokenType get_initial_token_type(UChar32 code_point);

// Whether `code_point` is whitespace, a control character or default-ignorable.
bool is_blank_char(UChar32 code_point);

// Whether `code_point` has general category M.
bool is_combining_mark(UChar32 code_point);

// Whether the running ICU knows `code_point` as a character that was added after Unicode 15.0.
bool is_newer_than_pinned(UChar32 code_point);

// The Word_Break values of UAX #29, refined as ICU's rules refine them.
enum class WordBreakClass : std::uint8_t {
  other,
  pictograph,  // Other and Extended_Pictographic
  letter,
  numeric,
  extend,  // includes Format
  mid_letter,
  mid_num,
  mid_num_let,
  extend_num_let,
  dictionary,  // in a script that ICU splits with a dictionary
  special,     // the remaining values, such as ZWJ and Hebrew_Letter
};

WordBreakClass get_word_break_class(UChar32 code_point);

// Returns the class in the running ICU, which may differ from the pinned one.
WordBreakClass get_icu_word_break_class(UChar32 code_point);

// Returns a code point that has the pinned class of `code_point` in every ICU, and the same UTF-16
// length. Returns `code_point` itself for `special` and nearly all of `dictionary`.
UChar32 get_word_break_substitute(UChar32 code_point);

}  // namespace connotation
