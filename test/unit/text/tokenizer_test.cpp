#include "core/text/tokenizer.hpp"

#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "core/text/normalize.hpp"
#include "unit/support/tokenizer_helpers.hpp"

namespace connotation::testing_tokens {
namespace {

using namespace std::string_view_literals;

TEST(Tokenizer, ReturnsNoTokensForBlankText) {
  for (const std::string_view text :
       {""sv, " "sv, "\r\n\t"sv, "\ufeff"sv, "\u00a0\u3000\u2028\u0085"sv, "\x01\x7f\0"sv}) {
    EXPECT_EQ(format_tokens(text), "");
  }
}

TEST(Tokenizer, IgnoresByteOrderMarkAndControlCharacters) {
  EXPECT_EQ(format_tokens("\ufeffFast\u00a0DELIVERY,\r\n  love\x7fit\0ok"sv),
            "fast delivery ,/P love it ok");
  EXPECT_EQ(format_tokens("co\u00adoperate"), "cooperate");
}

TEST(Tokenizer, FoldsCaseAndCompatibilityForms) {
  EXPECT_EQ(format_tokens("Straße STRASSE ＡＢＣ１ ﬁne"), "strasse strasse abc1 fine");
  EXPECT_EQ(format_tokens("CAFÉ cafe\u0301 ΟΔΟΣ οδος ПЛОХО"), "café café οδοσ οδοσ плохо");
}

TEST(Tokenizer, NormalizesApostrophes) {
  EXPECT_EQ(format_tokens("didn't didn’t didn‘t didnʼt didn´t didn`t didn＇t"),
            repeat("didn't/N ", 6) + "didn't/N");
  EXPECT_EQ(format_tokens("‘good’"), "'/P good '/P");
}

TEST(Tokenizer, KeepsNumbersAndDottedWordsWhole) {
  EXPECT_EQ(format_tokens("3.14 1,000 e.g. snake_case _x ___ 5-star"),
            "3.14 1,000 e.g ./S snake_case _x _/P 5 -/P star");
}

TEST(Tokenizer, BreaksAtAtSignsAndColons) {
  EXPECT_EQ(format_tokens("@Ann a@b.com a:b"), "@/P ann a @/P b.com a :/P b");
  EXPECT_EQ(format_tokens("é@b\u0301😀 a：b"), "é @/P b\u0301 😀/E a :/P b");
}

TEST(Tokenizer, RecognizesSentenceTerminators) {
  EXPECT_EQ(format_tokens("what?! wow!!! well... so… a; b"),
            "what ?/S !/S wow !/S well ./S so ./S a ;/P b");
  EXPECT_EQ(format_tokens("好。好！好，好؟ ।"), "好 。/S 好 !/S 好 ,/P 好 ؟/S ।/S");
}

TEST(Tokenizer, SeparatesAdjacentEmoji) {
  EXPECT_EQ(format_tokens("late😡😡"), "late 😡/E 😡/E");
  EXPECT_EQ(format_tokens("🇩🇪🇫🇷"), "🇩🇪/E 🇫🇷/E");
  EXPECT_EQ(format_tokens("❤\ufe0f❤"), "❤/E ❤/E");
}

TEST(Tokenizer, KeepsEmojiSequencesWhole) {
  for (const std::string emoji :
       {"👍🏽", "👨\u200d👩\u200d👧", "🤦🏻\u200d♀", "1\u20e3",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"}) {
    EXPECT_EQ(format_tokens("a " + emoji + " b"), "a " + emoji + "/E b");
  }
  EXPECT_EQ(format_tokens("❤\ufe0f\u200d🔥"), "❤\u200d🔥/E");
  EXPECT_EQ(format_tokens("a\u200d😀\u200db"), "a 😀/E b");
}

TEST(Tokenizer, FindsEmoticons) {
  for (const std::string emoticon : {":)", ":-(", ";)", ";-)", ":'(", ":d", ":p", ":o", ":/", ":|",
                                     "=)", ":]", "<3", "<333", "</3", "^_^", "-__-"}) {
    EXPECT_EQ(format_tokens("so " + emoticon + " then"), "so " + emoticon + "/E then");
    EXPECT_EQ(format_tokens(emoticon + "😀"), emoticon + "/E 😀/E");
  }
  EXPECT_EQ(format_tokens("awful:( great:D :-)))"), "awful :(/E great :d/E :-)/E");
}

TEST(Tokenizer, FindsNoEmoticonInUrlsTimesOrFormulas) {
  for (const char* text : {"http://a.b", "re:post", "10:30", "c:/temp", "c:\\temp", "x=(a)", "2<3",
                           "<30", "note:(a)", "?v=d", ": )", "a:d'ya"}) {
    EXPECT_EQ(format_tokens(text).find("/E"), std::string::npos) << text;
  }
}

TEST(Tokenizer, UsesTurkicCaseMappingForTurkishAndAzeri) {
  for (const char* locale : {"tr", "az"}) {
    EXPECT_EQ(format_tokens("KIRIK İYİ I\u0307yi", make_language_config(locale, {}, {})),
              "kırık iyi iyi");
  }
  EXPECT_EQ(format_tokens("KIRIK İYİ"), "kirik i\u0307yi\u0307");
}

TEST(Tokenizer, BreaksWordsInScriptsWithoutSpaces) {
  EXPECT_EQ(format_tokens("质量很差"), "质量 很 差");
  // Two of these words contain the vowel AM, which NFKC would decompose.
  EXPECT_EQ(format_tokens("ทำไมน้ำอร่อย"), "ทำไม น้ำ อร่อย");
}

TEST(Tokenizer, TruncatesLongWordsAtCodePointBoundary) {
  EXPECT_EQ(format_tokens(repeat("a", 128) + " b"), repeat("a", 128) + " b");
  EXPECT_EQ(format_tokens(repeat("a", 129) + " b"), repeat("a", 128) + " b");
  EXPECT_EQ(format_tokens("a" + repeat("é", 100)), "a" + repeat("é", 63));
  EXPECT_EQ(format_tokens(repeat("a.", 10'000) + "a,b"), repeat("a.", 64) + " ,/P b");
}

TEST(Tokenizer, DoesNotSplitWordsAtSliceBoundaries) {
  for (const std::string unit : {"word,", "质量", "อร่อย", "e\u0301te\u0301,", "👨\u200d👩", "🇩🇪"}) {
    const std::string unit_tokens = format_tokens(unit);
    const std::size_t repeat_count = 3 * kMaxSliceBytes / unit.size();
    EXPECT_TRUE(format_tokens("x," + repeat(unit, repeat_count)) ==
                "x ,/P" + repeat(" " + unit_tokens, repeat_count))
        << unit;
  }
}

TEST(Tokenizer, ReadsInvalidBytesAsReplacementCharacters) {
  EXPECT_EQ(format_tokens("a\xff\xc3 b\xed\xa0\x80 \xf0\x9f"), "a \ufffd/P b \ufffd/P \ufffd/P");
}

}  // namespace
}  // namespace connotation::testing_tokens
