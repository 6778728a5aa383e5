#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/features/idiom_matcher.hpp"
#include "core/text/tokenizer.hpp"
#include "unit/support/text_helpers.hpp"

namespace connotation::testing_model {
namespace {

constexpr auto kIdioms = std::to_array<Idiom>({
    {ScopeEffect::none, "too good"},
    {ScopeEffect::negative, "too *"},
    {ScopeEffect::positive, "NEG praise|thank ... enough", 0, "can|can't"},
    {ScopeEffect::affirm, "never ... so very"},
});

class IdiomMatcherTest : public ::testing::Test {
 protected:
  // Returns the first match in `text` as "index in kIdioms:begin-end", or "none".
  std::string format_first_match(std::string_view text) {
    const TokenizedText tokens = tokenizer.tokenize(text, scoring_state.tokens);
    for (std::uint32_t i = 0; i < tokens.list.size(); ++i) {
      if (const auto match = matcher.find_match(tokens.list, i)) {
        EXPECT_EQ(matcher.find_candidate(tokens.list, i), i) << text;
        return std::to_string(match->idiom - kIdioms.data()) + ":" + std::to_string(i) + "-" +
               std::to_string(match->end);
      }
    }
    return "none";
  }

  Tokenizer tokenizer{LanguageConfig{}};
  IdiomMatcher matcher{kIdioms};
};

TEST_F(IdiomMatcherTest, EarlierIdiomTakesPrecedence) {
  EXPECT_EQ(format_first_match("It is TOO good"), "0:2-4");
  EXPECT_EQ(format_first_match("It is too small"), "1:2-4");
}

TEST_F(IdiomMatcherTest, WildcardMatchesOnlyWord) {
  EXPECT_EQ(format_first_match("me too"), "none");
  EXPECT_EQ(format_first_match("me too, thanks"), "none");
}

TEST_F(IdiomMatcherTest, GapSkipsAtMostMaxGapWords) {
  EXPECT_EQ(format_first_match("can't thank enough"), "2:0-3");
  EXPECT_EQ(format_first_match("can't thank a b c d enough"), "2:0-7");
  EXPECT_EQ(format_first_match("can't thank a b c d e enough"), "none");
  EXPECT_EQ(format_first_match("can't thank you, enough"), "none");
  EXPECT_EQ(format_first_match("can't thank you"), "none");
}

TEST_F(IdiomMatcherTest, GapBacktracks) {
  EXPECT_EQ(format_first_match("never so or so very"), "3:0-5");
}

TEST_F(IdiomMatcherTest, AuxiliaryIsFirstOrPreviousToken) {
  EXPECT_EQ(format_first_match("can not praise it enough"), "2:1-5");
  EXPECT_EQ(format_first_match("did not praise it enough"), "none");
  EXPECT_EQ(format_first_match("not praise it enough"), "none");
}

}  // namespace
}  // namespace connotation::testing_model
