#include "core/text/char_classes.hpp"

#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <span>

#include "core/text/unicode_15.hpp"

namespace connotation {
namespace {

using InversionList = std::span<const char32_t>;

bool contains(InversionList list, UChar32 code_point) {
  const auto next = std::upper_bound(list.begin(), list.end(), static_cast<char32_t>(code_point));
  return (next - list.begin()) % 2 == 1;
}

struct WordBreakSet {
  WordBreakClass word_break_class;
  InversionList code_points;
};

// The sets overlap, and the first match decides.
constexpr WordBreakSet kWordBreakSets[] = {
    {WordBreakClass::dictionary, unicode_15::kDictionaryCharacters},
    {WordBreakClass::letter, unicode_15::kWordBreakLetters},
    {WordBreakClass::numeric, unicode_15::kWordBreakNumeric},
    {WordBreakClass::extend, unicode_15::kWordBreakExtend},
    {WordBreakClass::mid_letter, unicode_15::kWordBreakMidLetter},
    {WordBreakClass::mid_num, unicode_15::kWordBreakMidNum},
    {WordBreakClass::mid_num_let, unicode_15::kWordBreakMidNumLet},
    {WordBreakClass::extend_num_let, unicode_15::kWordBreakExtendNumLet},
    {WordBreakClass::special, unicode_15::kWordBreakSpecial},
    {WordBreakClass::pictograph, unicode_15::kPictographs},
};

}  // namespace

TokenType get_initial_token_type(UChar32 code_point) {
  if (contains(unicode_15::kPictographs, code_point) ||
      contains(unicode_15::kEmojiComponents, code_point)) {
    return TokenType::emoji;
  }
  if (contains(unicode_15::kLettersAndNumbers, code_point)) {
    return TokenType::word;
  }
  return contains(unicode_15::kSentenceTerminals, code_point) ? TokenType::sentence_end
                                                              : TokenType::punctuation;
}

bool is_blank_char(UChar32 code_point) { return contains(unicode_15::kBlanks, code_point); }

bool is_combining_mark(UChar32 code_point) {
  return contains(unicode_15::kCombiningMarks, code_point);
}

bool is_newer_than_pinned(UChar32 code_point) {
  UVersionInfo age;  // 0.0 if unassigned
  u_charAge(code_point, age);
  return age[0] > 15 || (age[0] == 15 && age[1] > 0);
}

WordBreakClass get_word_break_class(UChar32 code_point) {
  for (const auto& [word_break_class, code_points] : kWordBreakSets) {
    if (contains(code_points, code_point)) {
      return word_break_class;
    }
  }
  return WordBreakClass::other;
}

WordBreakClass get_icu_word_break_class(UChar32 code_point) {
  const auto script = u_getIntPropertyValue(code_point, UCHAR_SCRIPT);
  if (script == USCRIPT_HAN || script == USCRIPT_HIRAGANA || script == USCRIPT_HANGUL ||
      u_getIntPropertyValue(code_point, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT) {
    return WordBreakClass::dictionary;
  }
  switch (u_getIntPropertyValue(code_point, UCHAR_WORD_BREAK)) {
    case U_WB_OTHER:
      return u_hasBinaryProperty(code_point, UCHAR_EXTENDED_PICTOGRAPHIC)
                 ? WordBreakClass::pictograph
                 : WordBreakClass::other;
    case U_WB_ALETTER:
      return WordBreakClass::letter;
    case U_WB_NUMERIC:
      return WordBreakClass::numeric;
    case U_WB_EXTEND:
    case U_WB_FORMAT:
      return WordBreakClass::extend;
    case U_WB_MIDLETTER:
      return WordBreakClass::mid_letter;
    case U_WB_MIDNUM:
      return WordBreakClass::mid_num;
    case U_WB_MIDNUMLET:
      return WordBreakClass::mid_num_let;
    case U_WB_EXTENDNUMLET:
      return WordBreakClass::extend_num_let;
    case U_WB_KATAKANA:
      return WordBreakClass::dictionary;
    default:
      return WordBreakClass::special;
  }
}

UChar32 get_word_break_substitute(UChar32 code_point) {
  const bool is_bmp = U16_LENGTH(code_point) == 1;
  switch (get_word_break_class(code_point)) {
    case WordBreakClass::other:
      return is_bmp ? U'#' : U'\U0001d11e';  // G clef
    case WordBreakClass::pictograph:
      return is_bmp ? U'\u2764' : U'\U0001f600';  // heart, grinning face
    case WordBreakClass::letter:
      return is_bmp ? U'a' : U'\U0001d41a';  // bold a
    case WordBreakClass::numeric:
      return is_bmp ? U'0' : U'\U0001d7ce';  // bold 0
    case WordBreakClass::extend:
      return is_bmp ? U'\u0300' : U'\U0001d167';  // combining grave accent, tremolo
    // The next four classes have members only in the BMP.
    case WordBreakClass::mid_letter:
      return U'\u00b7';  // middle dot
    case WordBreakClass::mid_num:
      return U',';
    case WordBreakClass::mid_num_let:
      return U'.';
    case WordBreakClass::extend_num_let:
      return U'_';
    case WordBreakClass::dictionary:
      // A substitute would not match the dictionary, but New Tai Lue has none. Its digit THAM ONE
      // has since lost this class.
      return code_point == U'\u19da' ? U'\u1980' : code_point;
    case WordBreakClass::special:
      break;
  }
  return code_point;
}

}  // namespace connotation
