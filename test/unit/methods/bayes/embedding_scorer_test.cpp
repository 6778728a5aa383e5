#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "core/features/bayes_features.hpp"
#include "core/methods/bayes/embedding_row.hpp"
#include "core/methods/bayes/embedding_scorer.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

// The labels are "+", "-" and as many others as the parameter requires.
class EmbeddingScorerTest : public ::testing::TestWithParam<std::size_t> {
 protected:
  static Settings make_settings() {
    std::vector<std::string> names{"+", "-"};
    while (names.size() < GetParam()) {
      names.push_back("label" + std::to_string(names.size()));
    }
    Settings settings;
    settings.labels = LabelSet(names);
    return settings;
  }

  // Gives `token` the weight norm * `unit_weight` for the first label, and its double for the last.
  void add_token(const std::string& token, float norm, float unit_weight) {
    std::vector<Float4> weights(get_vector_count(GetParam()));
    set_lane(weights.data(), 0, unit_weight);
    set_lane(weights.data(), GetParam() - 1, 2 * unit_weight);
    std::string& row = rows[compute_embedding_key(token)];
    write_embedding_row(norm, weights.data(), GetParam(), row);
    complete_table.add(compute_embedding_key(token), row);
  }

  // Returns no scores if `text` has no piece.
  std::vector<double> compute_scores(const std::string& text, FeatureTable& table,
                                     double retention = 1, double unknown_word_rate = 1) {
    const TokenizedText tokens = config.tokenize(text, scoring_state);
    EmbeddingScorer scorer(config.labels());
    scorer.update(retention, unknown_word_rate);
    scorer.reserve(4);  // so that words evict each other
    std::vector<double> scores(GetParam());
    return scorer.add_scores(extract_text_features(tokens, scoring_state.features).unigrams, tokens,
                             nullptr, table, scores)
               ? scores
               : std::vector<double>();
  }

  ModelConfig config{make_settings()};
  std::map<std::uint64_t, std::string> rows;
  FeatureTable complete_table;
};
INSTANTIATE_TEST_SUITE_P(LabelCounts, EmbeddingScorerTest, ::testing::Values(3, 50));

TEST_P(EmbeddingScorerTest, NormalizesSumOverPiecesOfDistinctWords) {
  add_token("play", 2, 1.5F);
  add_token("##ing", 0.5F, -1);
  add_token("ball", 1, 0.25F);
  const double expected = (2 * 1.5 - 0.5 + 0.25) / std::sqrt(4 + 0.25 + 1 + 0.5);
  const std::vector<double> scores = compute_scores("Playing ball, ball and more", complete_table);
  EXPECT_NEAR(scores.front(), expected, 1e-5);
  EXPECT_EQ(scores[1], 0);
  EXPECT_NEAR(scores.back(), 2 * expected, 1e-5);
  EXPECT_NEAR(compute_scores("playing ball", complete_table, 0.25).front(), expected / 4, 1e-5);
  EXPECT_TRUE(compute_scores("player!", complete_table).empty());
}

// With the length feature there are four unigrams, and two are unknown words.
TEST_P(EmbeddingScorerTest, ScalesDownTextWithUnexpectedlyManyUnknownWords) {
  add_token("play", 1, 2);
  complete_table.add(compute_word_key("ball"), pack({{0, 1}}));
  const double unscaled = 2 / std::sqrt(1.5);
  EXPECT_NEAR(compute_scores("play ball now", complete_table, 1, 0.25).front(), unscaled, 1e-5);
  EXPECT_NEAR(compute_scores("play ball now", complete_table, 1, 0.1).front(),
              unscaled / std::sqrt(1 + 9 * 0.3), 1e-5);
}

TEST_P(EmbeddingScorerTest, ExchangesAndHalvesPolarWeightsOfNegatedWord) {
  add_token("good", 1, 3);
  const std::vector<double> scores = compute_scores("not good", complete_table);
  EXPECT_EQ(scores[0], 0);
  EXPECT_NEAR(scores[1], 0.5 * 3 / std::sqrt(1.5), 1e-5);
}

TEST_P(EmbeddingScorerTest, SumsLongTextWithCompleteAndPartialTable) {
  constexpr int kWordCount = 300;
  std::string text;
  double weight_sum = 0;
  for (int i = 0; i < kWordCount; ++i) {
    add_token("w" + std::to_string(i), 1, static_cast<float>(i % 7));
    text += " w" + std::to_string(i);
    weight_sum += i % 7;
  }
  FeatureTable partial_table(
      [&](std::span<const std::uint64_t> keys, std::span<std::string> found) {
        for (std::size_t i = 0; i < keys.size(); ++i) {
          found[i] = rows[keys[i]];
        }
      });
  partial_table.set_max_rows(4);
  for (FeatureTable* table : {&complete_table, &partial_table}) {
    EXPECT_NEAR(compute_scores(text, *table).back(), 2 * weight_sum / std::sqrt(kWordCount + 0.5),
                1e-3);
  }
}

}  // namespace
}  // namespace connotation::testing_model
