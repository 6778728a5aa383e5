#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/features/bayes_features.hpp"
#include "core/features/word_features.hpp"
#include "core/text/token.hpp"
#include "core/text/tokenizer.hpp"
#include "unit/support/text_helpers.hpp"

namespace connotation::testing_model {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class BayesFeatures : public ::testing::Test {
 protected:
  std::vector<std::string> extract_texts(FeatureType type, std::string_view text) {
    const TokenizedText tokens = tokenizer.tokenize(text, scoring_state.tokens);
    std::vector<std::string> texts;
    for (const Feature& feature : extract_bayes_features(tokens, scoring_state.features)) {
      if (feature.type == type) {
        texts.push_back(format_feature(feature, tokens));
      }
    }
    return texts;
  }

  // Compares the unigrams with a reference implementation: each distinct token in order, then the
  // length feature.
  void check_unigrams(std::string_view text) {
    const TokenizedText tokens = tokenizer.tokenize(text, scoring_state.tokens);
    std::set<std::pair<FeatureType, std::string_view>> seen;
    std::vector<std::pair<FeatureType, std::uint32_t>> expected;
    int window = 0;
    for (std::uint32_t i = 0; i < tokens.list.size(); ++i) {
      const Token& token = tokens.list[i];
      const bool negated = token.type == TokenType::word && window > 0;
      const FeatureType type = negated           ? FeatureType::negated_word
                               : token.is_word() ? FeatureType::word
                                                 : FeatureType::punctuation;
      window = token.type == TokenType::negator ? 4 : negated ? window - 1 : 0;
      if (seen.emplace(type, tokens.text(token)).second) {
        expected.emplace_back(type, i);
      }
    }
    expected.emplace_back(FeatureType::length, tokens.list.size());

    const TextFeatures features = extract_text_features(tokens, scoring_state.features);
    std::vector<std::pair<FeatureType, std::uint32_t>> actual;
    for (const Feature& unigram : features.unigrams) {
      actual.emplace_back(unigram.type, unigram.token);
    }
    ASSERT_EQ(actual, expected) << text.substr(0, 200);
    ASSERT_EQ(features.bigrams.size(), tokens.list.size() - 1);
    ASSERT_EQ(features.boundary_bigrams.size(), 2U);
    ASSERT_EQ(features.boundary_bigrams[0].token, tokens.list.size());
    ASSERT_EQ(features.boundary_bigrams[1].token, 0U);
  }

  Tokenizer tokenizer{LanguageConfig{}};
};

TEST_F(BayesFeatures, DeduplicatesUnigramsButNotBigrams) {
  EXPECT_THAT(extract_texts(FeatureType::word, "So so, so so!"), ElementsAre("so"));
  EXPECT_THAT(extract_texts(FeatureType::punctuation, "So so, so, so!"), ElementsAre(",", "!"));
  EXPECT_THAT(extract_texts(FeatureType::bigram, "So so, so so!"),
              ElementsAre("! ", " so", "so so", "so ,", ", so", "so so", "so !"));
  EXPECT_THAT(extract_texts(FeatureType::bigram, "one"), ElementsAre("one ", " one"));
}

TEST_F(BayesFeatures, NegatesUpToFourWordsOfClause) {
  EXPECT_THAT(extract_texts(FeatureType::negated_word, "a not b c d e f"),
              ElementsAre("b", "c", "d", "e"));
  EXPECT_THAT(extract_texts(FeatureType::negated_word, "not a, b isn't c but d never e 😍 f"),
              ElementsAre("a", "c", "e"));
  EXPECT_THAT(extract_texts(FeatureType::word, "good not never good"),
              ElementsAre("good", "not", "never"));
  EXPECT_THAT(extract_texts(FeatureType::negated_word, "good not never good"), ElementsAre("good"));
}

TEST_F(BayesFeatures, ExtractsSubwordsByCodePoint) {
  EXPECT_THAT(extract_texts(FeatureType::prefix, "is the wonderful"),
              ElementsAre("the", "won", "wonde", "wonderf"));
  EXPECT_THAT(extract_texts(FeatureType::prefix, "хорошо abcdeféx да"),
              ElementsAre("хор", "хорош", "abc", "abcde", "abcdefé"));
  EXPECT_THAT(extract_texts(FeatureType::prefix, "ab é"), IsEmpty());
  EXPECT_THAT(extract_texts(FeatureType::prefix, "👨‍👩‍👧 :-)"), IsEmpty());
  EXPECT_THAT(extract_texts(FeatureType::negated_prefix, "not great"), ElementsAre("gre", "great"));
  EXPECT_THAT(extract_texts(FeatureType::char_ngram, "감사합니다"),
              ElementsAre("감", "사", "합", "니"));
  EXPECT_THAT(extract_texts(FeatureType::negated_char_ngram, "not 喜欢"), ElementsAre("喜", "欢"));
  EXPECT_THAT(extract_texts(FeatureType::char_ngram, "והספר של"), ElementsAre("והס", "הספ", "ספר"));
  EXPECT_THAT(extract_texts(FeatureType::char_ngram, "وبالكتاب"),
              ElementsAre("وبا", "بال", "الك", "لكت"));
  EXPECT_THAT(extract_texts(FeatureType::prefix, "وبالكتاب"), IsEmpty());
}

TEST_F(BayesFeatures, UsesTwoLengthBucketsPerPowerOfTwo) {
  const std::map<int, std::string> ranges{{1, "1"},         {3, "3"},          {4, "4-5"},
                                          {7, "6-7"},       {8, "8-11"},       {127, "96-127"},
                                          {128, "128-191"}, {1000, "768-1023"}};
  for (const auto& [length, range] : ranges) {
    std::string text;
    for (int i = 0; i < length; ++i) {
      text += "a ";
    }
    EXPECT_THAT(extract_texts(FeatureType::length, text), ElementsAre(range));
  }
}

// Pages store only the type and text of a feature, so the key must be recomputable from them.
TEST_F(BayesFeatures, KeyIsUniqueAndRecomputableFromText) {
  Random random(1);
  std::map<std::uint64_t, std::pair<FeatureType, std::string>> features_by_key;
  std::set<FeatureType> types;
  for (int i = 0; i < 1000; ++i) {
    const TokenizedText tokens = tokenizer.tokenize(
        generate_random_text(random, i % 50 == 0 ? 400 : 20), scoring_state.tokens);
    for (const auto extract : {extract_bayes_features, extract_word_features}) {
      for (const Feature& feature : extract(tokens, scoring_state.features)) {
        const std::pair identity(feature.type, format_feature(feature, tokens));
        const std::string padded = identity.second + std::string(kHashBlockBytes, 'x');
        ASSERT_EQ(feature.key,
                  compute_feature_key(feature.type, {padded.data(), identity.second.size()}))
            << identity.second;
        ASSERT_EQ(features_by_key.emplace(feature.key, identity).first->second, identity);
        types.insert(feature.type);
      }
    }
  }
  EXPECT_EQ(types.size(), kFeatureTypeCount);
}

TEST_F(BayesFeatures, UnigramsMatchReferenceOnRandomTexts) {
  Random random(2);
  for (int i = 0; i < 1000; ++i) {
    ASSERT_NO_FATAL_FAILURE(check_unigrams(generate_random_text(random, 60)));
  }
}

// The generation number has 16 bits. Stale slots must not become valid when it wraps around.
TEST_F(BayesFeatures, DeduplicatesAcrossGenerationWraparound) {
  for (const int intervening_texts : {65534, 65535}) {
    check_unigrams("one two three one");
    const TokenizedText other = tokenizer.tokenize("four", scoring_state.tokens);
    for (int i = 0; i < intervening_texts; ++i) {
      ASSERT_EQ(extract_text_features(other, scoring_state.features).unigrams.size(), 2U);
    }
    check_unigrams("three two one two");
  }
}

TEST_F(BayesFeatures, DeduplicatesDuringAndAfterHugeText) {
  Random random(3);
  std::string huge;
  for (int i = 0; i < 100000; ++i) {
    huge += (i % 100 == 0 ? " not w" : " w") + std::to_string(random.draw_integer(1, 100000));
  }
  for (const bool release : {false, true}) {
    check_unigrams(huge);
    if (release) {
      scoring_state.features = {};
    }
    check_unigrams("w1 w2 w3 w1 not w1");
  }
}

TEST(KeyDeduplicator, DistinguishesKeysWithSameHomeSlot) {
  for (int text = 0; text < 2; ++text) {
    KeyDeduplicator seen(200, scoring_state.features);
    for (const bool is_new : {true, false}) {
      for (std::uint64_t high = 0; high < 100; ++high) {
        ASSERT_EQ(seen.add(high << 16 | 0xffff), is_new);  // the last slot, so the search wraps
        ASSERT_EQ(seen.add(~high << 32), is_new);
      }
    }
  }
}

}  // namespace
}  // namespace connotation::testing_model
