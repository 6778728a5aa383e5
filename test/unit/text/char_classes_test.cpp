#include "core/text/char_classes.hpp"

#include <gtest/gtest.h>
#include <unicode/uchar.h>
#include <unicode/utf16.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "core/common/hash.hpp"
#include "core/common/utf.hpp"
#include "unit/support/tokenizer_helpers.hpp"

namespace connotation::testing_tokens {
namespace {

constexpr UChar32 kCodePointLimit = 0x110000;

// Returns the running ICU's version of Unicode times 10.
int get_unicode_version() {
  UVersionInfo version;
  u_getUnicodeVersion(version);
  return 10 * version[0] + version[1];
}

TokenType get_icu_token_type(UChar32 code_point) {
  if (u_hasBinaryProperty(code_point, UCHAR_EXTENDED_PICTOGRAPHIC) ||
      u_hasBinaryProperty(code_point, UCHAR_EMOJI_PRESENTATION)) {
    return TokenType::emoji;
  }
  if ((U_GET_GC_MASK(code_point) & (U_GC_L_MASK | U_GC_N_MASK)) != 0) {
    return TokenType::word;
  }
  return u_hasBinaryProperty(code_point, UCHAR_S_TERM) ? TokenType::sentence_end
                                                       : TokenType::punctuation;
}

TEST(CharClasses, MatchUnicode15) {
  if (get_unicode_version() != 150) {
    GTEST_SKIP() << "needs ICU 72 or 73";
  }
  for (UChar32 code_point = 0; code_point < kCodePointLimit; ++code_point) {
    const bool is_blank = u_isUWhiteSpace(code_point) || u_charType(code_point) == U_CONTROL_CHAR ||
                          u_hasBinaryProperty(code_point, UCHAR_DEFAULT_IGNORABLE_CODE_POINT);
    const bool is_mark = (U_GET_GC_MASK(code_point) & U_GC_M_MASK) != 0;
    ASSERT_TRUE(get_initial_token_type(code_point) == get_icu_token_type(code_point) &&
                is_blank_char(code_point) == is_blank && is_combining_mark(code_point) == is_mark &&
                get_word_break_class(code_point) == get_icu_word_break_class(code_point) &&
                !is_newer_than_pinned(code_point))
        << std::hex << code_point;
  }
}

TEST(CharClasses, SubstituteHasPinnedClassAndSameLength) {
  for (UChar32 code_point = 0; code_point < 0x20000; ++code_point) {
    const UChar32 substitute = get_word_break_substitute(code_point);
    ASSERT_TRUE(substitute == code_point ||
                (U16_LENGTH(substitute) == U16_LENGTH(code_point) &&
                 get_icu_word_break_class(substitute) == get_word_break_class(code_point)))
        << std::hex << code_point;
  }
}

TEST(CharClasses, TokensIgnoreLaterUnicodeChanges) {
  // Unicode 17 removed Extended_Pictographic from these, which also affects joiner sequences.
  EXPECT_EQ(format_tokens("★★ ♡♪ ☒"), "★/E ★/E ♡/E ♪/E ☒/E");
  EXPECT_EQ(format_tokens("★\u200d♪"), "★\u200d♪/E");
  // Unicode 15.1 made KHMER SIGN KHAN a Sentence_Terminal.
  EXPECT_EQ(format_tokens("\u17d4"), "\u17d4/P");
  // NEW TAI LUE THAM DIGIT ONE has become Numeric.
  EXPECT_EQ(format_tokens("\u19da'a"), "\u19da'a");
  // Unicode 16 assigned a capital letter, which folds to U+0264.
  EXPECT_EQ(format_tokens("a\ua7cbb"), "a \ua7cb/P b");
}

// The expected digest is that of the tokens under ICU 72.
TEST(CharClasses, TokensOfEveryCharacterAreUnchanged) {
  if (get_unicode_version() < 150) {
    GTEST_SKIP() << "needs the normalization data of ICU 72 or later";
  }
  const Tokenizer tokenizer({});
  std::uint64_t digest = 0;
  for (UChar32 code_point = 1; code_point < 0x20000; ++code_point) {
    if (U_IS_SURROGATE(code_point) ||
        get_word_break_class(code_point) == WordBreakClass::dictionary) {
      continue;
    }
    std::string character(U8_LENGTH(code_point), '\0');
    std::size_t size = 0;
    U8_APPEND_UNSAFE(character.data(), size, code_point);
    std::string text;
    for (const char* suffix : {" a", "b 1", "2"}) {
      text.append(character).append(suffix);
    }
    digest = hash_pair(digest, hash_bytes(format_tokens(tokenizer.tokenize(text, token_buffer))));
  }
  EXPECT_EQ(digest, 6135105791677978527U);
}

}  // namespace
}  // namespace connotation::testing_tokens
