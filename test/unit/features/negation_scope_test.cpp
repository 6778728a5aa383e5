#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/negation_scope.hpp"
#include "core/text/token.hpp"
#include "core/text/tokenizer.hpp"
#include "unit/support/text_helpers.hpp"

namespace connotation::testing_model {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

const std::map<ScopeEffect, std::string> kEffectPrefixes{{ScopeEffect::negate, "negate: "},
                                                         {ScopeEffect::affirm, "affirm: "},
                                                         {ScopeEffect::positive, "positive: "},
                                                         {ScopeEffect::negative, "negative: "}};

class NegationScopeTest : public ::testing::Test {
 protected:
  // Returns one character per token and one for the end of text: < before a shifter, > from the
  // shifter on, and - elsewhere.
  static std::string format_contrast(const TokenizedText& tokens) {
    std::vector<float> multipliers(tokens.list.size() + 1, '-');
    apply_contrast_multipliers(tokens, '<', '>', multipliers);
    return {multipliers.begin(), multipliers.end()};
  }

  std::string format_contrast(std::string_view text) {
    return format_contrast(tokenizer.tokenize(text, scoring_state.tokens));
  }

  // Returns the phrase of each scope, with its negated range in brackets. That of an idiom
  // starts with its effect.
  std::vector<std::string> format_scopes(std::string_view text,
                                         const NegationGrammar* grammar = nullptr) {
    const TokenizedText tokens = tokenizer.tokenize(text, scoring_state.tokens);
    find_negation_scopes(tokens, grammar, scopes);
    std::vector<std::string> phrases;
    for (const auto& [negator, negated, phrase, effect, is_idiom] : scopes) {
      std::string& out = phrases.emplace_back(is_idiom ? kEffectPrefixes.at(effect) : "");
      for (std::uint32_t i = phrase.begin; i < phrase.end; ++i) {
        out.append(i > phrase.begin ? " " : "").append(i == negated.begin ? "[" : "");
        out.append(tokens.text(tokens.list[i]))
            .append(i >= negated.begin && i + 1 == negated.end ? "]" : "");
      }
    }
    return phrases;
  }

  Tokenizer tokenizer{LanguageConfig{}};
  const NegationGrammar* english = find_negation_grammar({});
  std::vector<NegationScope> scopes;
};

TEST_F(NegationScopeTest, ContrastSplitsSentenceAtShifter) {
  EXPECT_EQ(format_contrast("nice and cheap"), "----");
  EXPECT_EQ(format_contrast("looks nice, but broke"), "<<<>>-");
  EXPECT_EQ(format_contrast("Hello. Nice but slow. Bye"), "--<>>---");
  EXPECT_EQ(format_contrast("nice but slow yet cheap"), "<<<>>-");
  EXPECT_EQ(format_contrast("Nice. But slow"), "-->>-");
  EXPECT_EQ(format_contrast("nice though"), "<>-");
  EXPECT_EQ(format_contrast("but"), ">-");
}

TEST_F(NegationScopeTest, ContrastUsesLastShifterOfEachSentence) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::string text = generate_random_text(random, 30);
    const TokenizedText tokens = tokenizer.tokenize(text, scoring_state.tokens);
    std::string expected(tokens.list.size() + 1, '-');
    for (std::size_t i = 0, start = 0, last = 0; i <= tokens.list.size(); ++i) {
      if (i < tokens.list.size() && tokens.list[i].type != TokenType::sentence_end) {
        last = tokens.list[i].type == TokenType::shifter ? i + 1 : last;
        continue;
      }
      for (std::size_t j = start; last > start && j < i; ++j) {
        expected[j] = j + 1 < last ? '<' : '>';
      }
      start = i + 1;
    }
    ASSERT_EQ(format_contrast(tokens), expected) << text;
  }
}

TEST_F(NegationScopeTest, CoversWordsAfterNegator) {
  EXPECT_THAT(format_scopes("It is not very good"), ElementsAre("not [very good]"));
  EXPECT_THAT(format_scopes("isn't good, just cheap"), ElementsAre("isn't [good]"));
  EXPECT_THAT(format_scopes("not good but cheap"), ElementsAre("not [good]"));
  EXPECT_THAT(format_scopes("neither good nor bad"), ElementsAre("neither [good]", "nor [bad]"));
  EXPECT_THAT(format_scopes("not a b c d e f g h"), ElementsAre("not [a b c d e f g]"));
  EXPECT_THAT(format_scopes("never not good"), ElementsAre("not [good]"));
  EXPECT_THAT(format_scopes("very good"), IsEmpty());
}

TEST_F(NegationScopeTest, ClauseFinalNegatorCoversPreviousClause) {
  EXPECT_THAT(format_scopes("Hi. It seemed good but it is not."),
              ElementsAre("[it seemed good] but it is not"));
  EXPECT_THAT(format_scopes("good but it really is not"),
              ElementsAre("[good] but it really is not"));
  EXPECT_THAT(format_scopes("Hi. Is it good? No."), ElementsAre("[is it good] ? no"));
  for (const char* text : {"no", "but no", "? no", "It is good. No.", "Good? Well, no.",
                           "good or not", "good but a b c d not", "good but not 😍"}) {
    EXPECT_THAT(format_scopes(text), IsEmpty()) << text;
  }
}

TEST_F(NegationScopeTest, GrammarEndsScopeBeforeObjectOrAdjunct) {
  EXPECT_THAT(format_scopes("never mopped the filthy floor", english),
              ElementsAre("never [mopped]"));
  EXPECT_THAT(format_scopes("no answer about my lost bag", english), ElementsAre("no [answer]"));
  EXPECT_THAT(format_scopes("not the worst", english), ElementsAre("not [the worst]"));
  EXPECT_THAT(format_scopes("didn't have a good time", english),
              ElementsAre("didn't [have a good time]"));
  EXPECT_THAT(format_scopes("nothing about the room was good", english),
              ElementsAre("nothing [about the room was good]"));
}

TEST_F(NegationScopeTest, IdiomReplacesScopesOfItsNegators) {
  EXPECT_THAT(format_scopes("I can't praise it enough", english),
              ElementsAre("positive: can't praise it enough"));
  EXPECT_THAT(format_scopes("never been so bored", english),
              ElementsAre("affirm: never been so [bored]"));
  EXPECT_THAT(format_scopes("can't say I didn't like it", english),
              ElementsAre("affirm: can't say i didn't [like it]"));
  EXPECT_THAT(format_scopes("not only slow, not cheap", english),
              ElementsAre("affirm: not only [slow]", "not [cheap]"));
}

TEST_F(NegationScopeTest, IdiomNeedsNoNegator) {
  EXPECT_THAT(format_scopes("It is far from clean", english),
              ElementsAre("negate: far from [clean]"));
  EXPECT_THAT(format_scopes("It is too sweet", english), ElementsAre("negative: too sweet"));
  EXPECT_THAT(format_scopes("It is not too sweet", english), ElementsAre("not [too sweet]"));
  EXPECT_THAT(format_scopes("I too like it", english), IsEmpty());
  EXPECT_THAT(format_scopes("It is too sweet"), IsEmpty());
}

TEST(NegationGrammar, ExistsOnlyForEnglishWithNegators) {
  for (const char* locale : {"", "en", "en-GB"}) {
    EXPECT_NE(find_negation_grammar(make_language_config(locale, {}, {})), nullptr) << locale;
  }
  EXPECT_NE(find_negation_grammar(make_language_config("en", WordList{"not"}, {})), nullptr);
  EXPECT_EQ(find_negation_grammar(make_language_config("en", WordList{}, {})), nullptr);
  EXPECT_EQ(find_negation_grammar(make_language_config("es", {}, {})), nullptr);
}

TEST_F(NegationScopeTest, RangesStayWithinText) {
  Random random(2);
  int backward_scope_count = 0;
  for (int round = 0; round < 3000; ++round) {
    const TokenizedText tokens =
        tokenizer.tokenize(generate_random_text(random, 12), scoring_state.tokens);
    find_negation_scopes(tokens, round % 2 == 0 ? english : nullptr, scopes);
    for (const auto& [negator, negated, phrase, effect, is_idiom] : scopes) {
      ASSERT_LE(phrase.end, tokens.list.size());
      if (is_idiom) {
        ASSERT_TRUE(negator == phrase.begin && negator < negated.begin &&
                    negated.begin <= negated.end && negated.end == phrase.end);
        continue;
      }
      ASSERT_TRUE(phrase.begin <= negated.begin && negated.begin < negated.end &&
                  negated.end <= phrase.end);
      ASSERT_TRUE(phrase.begin <= negator && negator < phrase.end);
      ASSERT_TRUE(negator < negated.begin || negator >= negated.end);
      ASSERT_EQ(tokens.list[negator].type, TokenType::negator);
      backward_scope_count += negator >= negated.end ? 1 : 0;
    }
  }
  EXPECT_GT(backward_scope_count, 20);
}

}  // namespace
}  // namespace connotation::testing_model
