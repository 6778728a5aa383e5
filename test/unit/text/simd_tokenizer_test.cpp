// Differential tests of the SIMD tokenizer and fold_text() against ICU. The SIMD path does not call
// ICU for ASCII, so passing with two ICU versions also shows that both tokenize ASCII identically.
#include <gtest/gtest.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "core/text/normalize.hpp"
#include "core/text/simd/fast_path_table.hpp"
#include "core/text/simd/simd_tokenizer.hpp"
#include "core/text/token.hpp"
#include "unit/support/tokenizer_helpers.hpp"

namespace connotation::testing_tokens {
namespace {

using Fragments = std::vector<std::string>;

std::string encode_utf8(UChar32 code_point) {
  std::string text;
  return icu::UnicodeString(code_point).toUTF8String(text);
}

Fragments split_code_points(const char* text) {
  Fragments fragments;
  const icu::UnicodeString characters = icu::UnicodeString::fromUTF8(text);
  for (int position = 0; position < characters.length();
       position = characters.moveIndex32(position, 1)) {
    fragments.push_back(encode_utf8(characters.char32At(position)));
  }
  return fragments;
}

std::string make_random_text(const Fragments& fragments, std::size_t max_fragments,
                             std::mt19937& random) {
  std::string text;
  for (std::size_t remaining = random() % (max_fragments + 1); remaining > 0; --remaining) {
    text += fragments[random() % fragments.size()];
  }
  return text;
}

std::string tokenize_and_format(decltype(tokenize_simd) tokenize, const std::string& text,
                                CaseMapping case_mapping) {
  TokenBuffer buffer;
  tokenize(text, case_mapping, buffer);
  return format_tokens(TokenizedText{buffer.tokens.from(0), buffer.bytes.data()});
}

testing::AssertionResult check_matches_icu(Tokenizer& tokenizer, const std::string& text) {
  const std::string expected = format_tokens(tokenizer.tokenize_with_icu(text, token_buffer));
  const TokenizedText tokens = tokenizer.tokenize(text, token_buffer);
  if (!is_well_formed(tokens) || format_tokens(tokens) != expected) {
    return testing::AssertionFailure()
           << text << "\nactual:   " << format_tokens(tokens) << "\nexpected: " << expected;
  }
  const CaseMapping case_mapping =
      text.size() % 2 == 0 ? CaseMapping::standard : CaseMapping::turkic;
  if (tokenize_and_format(tokenize_simd128, text, case_mapping) !=
      tokenize_and_format(tokenize_simd, text, case_mapping)) {
    return testing::AssertionFailure() << text << "\nhas different tokens with 128-bit vectors";
  }
  return testing::AssertionSuccess();
}

void expect_random_texts_match_icu(const Fragments& fragments, int text_count,
                                   std::size_t max_fragments, const char* locale = "") {
  Tokenizer tokenizer(make_language_config(locale, {}, {}));
  std::mt19937 random(1);
  while (text_count-- > 0) {
    ASSERT_TRUE(check_matches_icu(tokenizer, make_random_text(fragments, max_fragments, random)));
  }
}

TEST(SimdTokenizer, MatchesIcuOnAscii) {
  Fragments fragments(12, " ");
  for (int byte = 0; byte < 0x80; ++byte) {
    fragments.emplace_back(1, static_cast<char>(byte));
  }
  expect_random_texts_match_icu(fragments, 3000, 200);
}

TEST(SimdTokenizer, MatchesIcuOnRandomPunctuation) {
  expect_random_texts_match_icu(split_code_points("  aDp133__..''`,;;::@-()/<=^!?\""), 10'000, 150);
}

TEST(SimdTokenizer, MatchesIcuOnMixedScripts) {
  expect_random_texts_match_icu(split_code_points("      "
                                                  "\naI1_.',:)d-"
                                                  "éÜßЖςبلا،١אבׇ\"’´…"
                                                  "服务很好，カなไม่น้ำ한"
                                                  "😡👍🏽❤🇩"
                                                  "\ufe0f\u200d\u0301\u064e\u00a0\ufeff\u20e3ﬁﷺ™"),
                                6000, 100);
}

TEST(SimdTokenizer, MatchesIcuOnFastPathCodePoints) {
  expect_random_texts_match_icu(
      split_code_points("    aD1_.',:)(/<3^-éệ’´…™，“——«؟😡❤\ufe0f\ufeff\u00a0"), 10'000, 80);
}

TEST(SimdTokenizer, MatchesIcuOnTurkish) {
  expect_random_texts_match_icu(split_code_points("   IİıiKçĞş'.:\u0307\u0323"), 3000, 100, "tr");
}

TEST(SimdTokenizer, MatchesIcuOnInvalidUtf8) {
  expect_random_texts_match_icu(
      {" ", "a", ".", "\xc3", "\xa9", "\xe2", "\x80", "\xf0", "\xc0", "\xff"}, 3000, 100);
}

TEST(SimdTokenizer, MatchesIcuOnLongChunks) {
  expect_random_texts_match_icu(
      {" ", repeat("ab", 700), repeat("很好", 300), repeat("\u0301", 500), repeat("a:)", 600), ","},
      40, 20);
}

TEST(SimdTokenizer, MatchesIcuOnEveryCodePoint) {
  for (const char* locale : {"en", "tr"}) {
    Tokenizer tokenizer(make_language_config(locale, {}, {}));
    for (UChar32 code_point = 0x80; code_point < (*locale == 'e' ? 0x20000 : 0x800); ++code_point) {
      if (code_point >= 0x800 && get_fast_path_info(code_point).category == FastPathInfo::none) {
        continue;  // both paths then go through ICU
      }
      std::string text;
      for (const char byte : std::string_view("X XX aX Xa 1X1 X'X a.X X' X\"X X,1 _X X:) :dX")) {
        text += byte == 'X' ? encode_utf8(code_point) : std::string(1, byte);
      }
      ASSERT_TRUE(check_matches_icu(tokenizer, text));
    }
  }
}

TEST(WordBreakCache, ReturnsCorrectTokensAfterEviction) {
  Tokenizer tokenizer(LanguageConfig{});
  for (int round = 0; round < 2; ++round) {
    for (int number = 0; number < 20'000; ++number) {
      const std::string word = std::string(100, 'w') + std::to_string(number);
      ASSERT_EQ(format_tokens(tokenizer.tokenize(word + "好", token_buffer)), word + " 好");
    }
  }
}

std::string fold_with_icu(const std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFKCCasefoldInstance(status);
  std::string folded;
  return normalizer->normalize(icu::UnicodeString::fromUTF8(text), status).toUTF8String(folded);
}

TEST(Normalize, DiffersFromIcuOnlyOnApostrophesAndVowelAm) {
  std::string different;
  for (UChar32 code_point = 1; code_point < 0x20000; ++code_point) {
    const std::string text = encode_utf8(code_point);
    // Folding ignores what ICU knows of characters that are newer than Unicode 15.
    UVersionInfo age;
    u_charAge(code_point, age);
    const std::string expected = age[0] > 15 ? text : fold_with_icu(text);
    different += fold_text(text, CaseMapping::standard) == expected ? "" : text;
  }
  // Some only fold to apostrophes: ŉ is ʼn, and ″ is ′′.
  EXPECT_EQ(different, "`´ŉʼำຳ\u1fef‘’‛′″‴⁗｀");
}

TEST(Normalize, ComposesCombiningMarksLikeIcu) {
  const Fragments fragments = split_code_points(
      "aEéÅᾳİ "
      "ｶﾞか\u3099\u1100\u1161\u11a8가ก\u0e38\u0e48ا\u0654\u064e\u0651\u0301\u0323\u0316\u0345"
      "\u0344\u00ad\u0995\u09c7\u09be\U0001d165\U0001d400");
  std::mt19937 random(1);
  for (int round = 0; round < 30'000; ++round) {
    const std::string text = make_random_text(fragments, 8, random);
    ASSERT_EQ(fold_text(text, CaseMapping::standard), fold_with_icu(text)) << text;
  }
}

}  // namespace
}  // namespace connotation::testing_tokens
