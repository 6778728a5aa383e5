#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "core/features/bayes_features.hpp"
#include "core/methods/bayes/embedding_scorer.hpp"
#include "core/training/fit/embedding_entries.hpp"
#include "core/training/fit/embedding_trainer.hpp"
#include "core/training/fit/fitter.hpp"
#include "unit/training/fit/synthetic_corpus.hpp"

namespace connotation::testing_model {
namespace {

// Has a vector for each word of generate_corpus(). If `is_informative`, the vector shows which
// label the word indicates.
EmbeddingSet make_embedding_set(bool is_informative) {
  Random random(3);
  std::array<std::int8_t, 10> values{};
  EmbeddingSet set(values.size());
  for (int rank = 0; rank < 204; ++rank) {
    std::generate(values.begin(), values.end(), [&] { return random.draw_integer(-30, 30); });
    if (is_informative) {
      values[rank % kSyntheticLabelCount] = 100;
    }
    set.add("w" + std::to_string(rank), {values, 0.01F});
  }
  return set;
}

TextSource make_text_source(const Corpus& corpus) {
  return [&corpus](const TextVisitor& visit) {
    for (const auto& [text, label] : corpus) {
      visit(text);
    }
  };
}

Metrics evaluate_fit(const Corpus& corpus, const AuxiliaryData& auxiliary,
                     int indicative_thirds = 1) {
  Classifier model = make_classifier(corpus);
  add_fit(model, corpus, auxiliary);
  return evaluate_model(model, generate_corpus(2, 1000, indicative_thirds));
}

std::map<std::uint64_t, std::string> read_rows(const FittedWeights& fitted) {
  std::map<std::uint64_t, std::string> rows;
  for (const EntryStreamPtr entries = fitted.weights.entries();
       const FeatureEntry* entry = entries->next();) {
    rows[entry->key] = entry->row;
  }
  return rows;
}

TEST(EmbeddingTrainer, StoredRowsScoreAsHeadDoes) {
  const Corpus corpus = generate_corpus(1, 100);
  const EmbeddingSet set = make_embedding_set(true);
  const Classifier model = make_classifier(corpus);
  const ModelConfig& config = model.config();
  const FitMemoryBudget budget(kDefaultFitMemoryBytes);
  const FitPlan plan = make_fit_plan(config, make_source(corpus), budget, kComponentCount);
  EmbeddingTrainer trainer(set, config, plan, make_source(corpus), budget);
  const LinearHead head = trainer.train_excluding(plan.fold_count).heads.at(kDiscriminantScore);
  FeatureTable table;
  table.add(*make_embedding_entries(trainer.embedder(), head, kSyntheticLabelCount));
  EmbeddingScorer scorer(config.labels());
  scorer.update(1, 1);
  scorer.reserve(64);
  for (const auto& [text, label] : generate_corpus(2, 50)) {
    const TokenizedText tokens = config.tokenize(text, scoring_state);
    std::vector<Float4> expected(1);
    head.add_product(trainer.embedder().embed(tokens).plain, expected);
    std::vector<double> scores(kSyntheticLabelCount);
    scorer.add_scores(extract_text_features(tokens, scoring_state.features).unigrams, tokens,
                      nullptr, table, scores);
    // Each of eight weights is rounded by at most 1/16, and the sum is divided by about sqrt(8).
    EXPECT_NEAR(scores[label], expected[0][label], 0.2) << text;
  }
}

TEST(Embeddings, HelpIfInformativeAndAreHarmlessOtherwise) {
  const Corpus corpus = generate_corpus(1, 60);
  const EmbeddingSet informative = make_embedding_set(true);
  const EmbeddingSet random = make_embedding_set(false);
  const double baseline = evaluate_fit(corpus, {}).accuracy;
  EXPECT_GT(evaluate_fit(corpus, {&informative, "set"}).accuracy, baseline + 0.1);
  EXPECT_GT(evaluate_fit(corpus, {&random, "set"}).accuracy, baseline - 0.02);
}

TEST(Embeddings, FadeWhenExamplesAreUntrained) {
  const Corpus corpus = generate_corpus(1, 60);
  const Corpus kept(corpus.begin(), corpus.begin() + 30);
  const EmbeddingSet set = make_embedding_set(true);
  Classifier model = make_classifier(corpus);
  add_fit(model, corpus, {&set, "set"});
  const auto has_embedding_weight = [&] {
    Explanation explanation;
    model.predict("w1 w200", scoring_state, &explanation);
    return std::ranges::any_of(explanation.sort_by_magnitude(), [](const auto& contribution) {
      return contribution.type == "embedding" && contribution.weight != 0;
    });
  };
  EXPECT_TRUE(has_embedding_weight());
  train_corpus(model, kept, -1);
  EXPECT_FALSE(has_embedding_weight());
}

TEST(Embeddings, ThrowIfRowsExceedMemoryLimit) {
  const Corpus corpus = generate_corpus(1, 10);
  const EmbeddingSet set = make_embedding_set(true);
  Classifier model = make_classifier(corpus);
  EXPECT_EQ(get_error_code([&] {
              fit_corpus(model, corpus, 24 << 10, {&set, "set"});
            }),
            ErrorCode::limit_exceeded);
}

// Self-training needs words of the same label to occur together.
TEST(SelfTraining, LowersLogLossWithoutEmbeddings) {
  const Corpus corpus = generate_corpus(1, 40, 2);
  const Corpus unlabelled = generate_corpus(3, 2000, 2);
  const Metrics baseline = evaluate_fit(corpus, {}, 2);
  const Metrics self_trained =
      evaluate_fit(corpus, {.unlabelled_texts = make_text_source(unlabelled)}, 2);
  EXPECT_LT(self_trained.log_loss, baseline.log_loss - 0.02);
  EXPECT_GT(self_trained.accuracy, baseline.accuracy + 0.02);
}

TEST(SelfTraining, IgnoresCopiesOfExamples) {
  const Corpus corpus = generate_corpus(1, 60);
  Classifier model = make_classifier(corpus);
  EXPECT_EQ(read_rows(fit_corpus(model, corpus, kDefaultFitMemoryBytes,
                                 {.unlabelled_texts = make_text_source(corpus)})),
            read_rows(fit_corpus(model, corpus)));
}

TEST(SelfTraining, IgnoresRowOrderPastMemoryLimit) {
  Corpus corpus = generate_corpus(1, 60);
  Corpus unlabelled = generate_corpus(3, 500);
  const EmbeddingSet set = make_embedding_set(true);
  const AuxiliaryData auxiliary{&set, "set", make_text_source(unlabelled)};
  Classifier model = make_classifier(corpus);
  const FittedWeights shuffled = fit_corpus(model, corpus, 1 << 20, auxiliary);
  std::ranges::sort(corpus);
  std::ranges::sort(unlabelled);
  const FittedWeights sorted = fit_corpus(model, corpus, 1 << 20, auxiliary);
  EXPECT_EQ(sorted.parameters, shuffled.parameters);
  EXPECT_EQ(read_rows(sorted), read_rows(shuffled));
}

TEST(UnlabelledSample, StaysWithinMemoryLimit) {
  const Corpus corpus = generate_corpus(1, 10);
  const Classifier model = make_classifier(corpus);
  const FitPlan plan = make_fit_plan(model.config(), make_source(corpus),
                                     FitMemoryBudget(kDefaultFitMemoryBytes), kComponentCount);
  Corpus unlabelled;
  for (int i = 1000; i < 3000; ++i) {
    unlabelled.emplace_back("w" + std::to_string(i), 0);
  }
  // A text takes 16 bytes for each of its 5, 8 for each of 10 dimensions and 32 for each of 3
  // labels.
  EXPECT_EQ(
      sample_unlabelled_texts(make_text_source(unlabelled), model.config(), plan, 10, 256 * 100)
          .size(),
      100U);
}

}  // namespace
}  // namespace connotation::testing_model
