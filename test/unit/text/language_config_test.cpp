#include "core/text/language_config.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/common/error.hpp"
#include "unit/support/tokenizer_helpers.hpp"

namespace connotation::testing_tokens {
namespace {

using testing::HasSubstr;

LanguageConfig make_config(std::string_view locale) { return make_language_config(locale, {}, {}); }

Error get_config_error(std::string_view locale, std::optional<WordList> negators = {},
                       std::optional<WordList> shifters = {}) {
  try {
    make_language_config(locale, std::move(negators), std::move(shifters));
  } catch (const Error& error) {
    return error;
  }
  return {ErrorCode::internal, "accepted"};
}

TEST(LanguageConfig, CanonicalizesLocaleNames) {
  const std::pair<const char*, const char*> cases[] = {{"", ""},
                                                       {"  ", ""},
                                                       {"C.UTF-8", ""},
                                                       {" en ", "en"},
                                                       {"TR", "tr"},
                                                       {"tur", "tr"},
                                                       {"tl_PH", "tl-PH"},
                                                       {"tr_TR.UTF-8", "tr-TR"},
                                                       {"de-at", "de-AT"},
                                                       {"es-419", "es-419"},
                                                       {"de_DE@euro", "de-DE"},
                                                       {"zh_hant_tw", "zh-Hant-TW"},
                                                       {"en-US-x-icu", "en-US"}};
  for (const auto& [input, canonical] : cases) {
    EXPECT_EQ(make_config(input).locale, canonical);
    EXPECT_EQ(make_config(canonical).locale, canonical);
  }
}

TEST(LanguageConfig, RejectsUnknownLocaleWithHint) {
  for (const char* input : {"xx", "zzz", "no such", "tr-", "12", ".", "und", "de--AT", "中文"}) {
    const Error error = get_config_error(input);
    EXPECT_EQ(error.code, ErrorCode::invalid_argument) << input;
    EXPECT_THAT(error.what(), HasSubstr(input));
    EXPECT_THAT(error.hint, HasSubstr("language code"));
  }
  EXPECT_EQ(get_config_error("turkish").hint, "The code for Turkish is \"tr\".");
  EXPECT_EQ(get_config_error(repeat("en-", 10'000)).what(),
            "unknown locale \"" + repeat("en-", 26) + "en...\"");
}

TEST(LanguageConfig, UsesBuiltinListsOfLocale) {
  EXPECT_EQ(format_tokens("Not bad, but I DON’T dont do n't"),
            "not/N bad ,/P but/H i don't/N dont/N do n't/N");
  EXPECT_EQ(format_tokens("it's knot butter"), "it's knot butter");
  EXPECT_EQ(format_tokens("Nicht gut aber not", make_config("de-AT")), "nicht/N gut aber/H not");
  EXPECT_EQ(format_tokens("n'est pas bon mais", make_config("fr")), "n'est pas/N bon mais/H");
  EXPECT_EQ(format_tokens("JAMÁS pero", make_config("es")), "jamás/N pero/H");
  EXPECT_EQ(format_tokens("ليس جيدا لكن", make_config("ar")), "ليس/N جيدا لكن/H");
  EXPECT_EQ(format_tokens("但是没有味道", make_config("zh")), "但是/H 没有/N 味道");
  EXPECT_EQ(format_tokens("แต่ไม่อร่อย", make_config("th")), "แต่/H ไม่/N อร่อย");
  EXPECT_EQ(format_tokens("İYİ DEĞİLDİ AMA", make_config("tr")), "iyi değildi/N ama/H");
  EXPECT_EQ(format_tokens("not but", make_config("fi")), "not but");
}

TEST(LanguageConfig, BuiltinListsPassValidation) {
  for (const char* locale :
       {"en", "ar", "de", "es", "fr", "it", "ja", "nl", "pt", "ru", "th", "tr", "zh"}) {
    for (WordList list : {get_negators(make_config(locale)), get_shifters(make_config(locale))}) {
      std::sort(list.begin(), list.end());
      EXPECT_FALSE(list.empty()) << locale;
      EXPECT_EQ(make_language_config(locale, list, {}).negators, list);
    }
  }
}

TEST(LanguageConfig, CanonicalizesUserLists) {
  EXPECT_EQ(make_language_config("", WordList{" Nope\r", "AIN’T", "", "nope"}, {}).negators,
            (WordList{"ain't", "nope"}));
  EXPECT_EQ(make_language_config("tr", {}, WordList{"HAYIR"}).shifters, WordList{"hayır"});
}

TEST(LanguageConfig, UserListOverridesBuiltinList) {
  EXPECT_EQ(format_tokens("nope not but", make_language_config("", WordList{"nope"}, {})),
            "nope/N not but/H");
  EXPECT_EQ(format_tokens("not but", make_language_config("", WordList{}, WordList{})), "not but");
  EXPECT_EQ(format_tokens("not but", make_language_config("", WordList{"but"}, {})), "not but/N");
  EXPECT_EQ(format_tokens("not no", make_language_config("", {}, WordList{"not"})), "not/H no/N");
}

TEST(LanguageConfig, MatchesPrefixAndSuffixWildcards) {
  const LanguageConfig language = make_language_config("", WordList{"n'*", "*less", "x*", "不*"},
                                                       WordList{"unless", "*theless", "*q"});
  EXPECT_EQ(format_tokens("n'est n useless less lesson x xy 不好", language),
            "n'est/N n useless/N less/N lesson x/N xy/N 不好/N");
  EXPECT_EQ(format_tokens("unless nonetheless q iraq qi", language),
            "unless/H nonetheless/H q/H iraq/H qi");
}

TEST(LanguageConfig, RejectsEntriesThatCannotMatch) {
  for (const std::string& entry :
       WordList{"no way", "not,", "!", "*", "*a*", "a*b", "so-so", "质量很差", repeat("a", 129)}) {
    const Error error = get_config_error("", WordList{entry});
    EXPECT_EQ(error.code, ErrorCode::invalid_argument) << entry;
    EXPECT_THAT(error.hint, HasSubstr("connotation_tokens"));
  }
  EXPECT_STREQ(get_config_error("", WordList{"Yet"}, WordList{"yet"}).what(),
               "\"yet\" is both a negator and a shifter");
}

TEST(LanguageConfig, LimitsListSize) {
  WordList list;
  while (list.size() < kMaxListEntries) {
    list.push_back(std::to_string(list.size()));
  }
  EXPECT_EQ(format_tokens("0 999 1000", make_language_config("", list, {})), "0/N 999/N 1000");
  list.emplace_back("more");
  EXPECT_EQ(get_config_error("", {}, list).code, ErrorCode::limit_exceeded);
}

}  // namespace
}  // namespace connotation::testing_tokens
