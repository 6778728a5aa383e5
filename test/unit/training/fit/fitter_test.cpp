#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/training/fit/fitter.hpp"
#include "unit/methods/bayes/bayes_fixture.hpp"
#include "unit/training/fit/synthetic_corpus.hpp"

namespace connotation::testing_model {
namespace {

class Fitter : public BayesFixture {};
INSTANTIATE_TEST_SUITE_P(LabelCounts, Fitter, ::testing::Values(2, 3, 50));

// A fit temporarily subtracts the counts of the held-out texts.
TEST_P(Fitter, RestoresCountsAfterValidation) {
  Classifier fitted(config);
  Classifier untouched(config);
  train(fitted, 0, examples.size());
  train(untouched, 0, examples.size());
  fit(fitted);
  EXPECT_EQ(fitted.totals().labels, untouched.totals().labels);
  expect_same_scores(fitted, untouched);
}

TEST_P(Fitter, ProgressCallbackDoesNotChangeResult) {
  Classifier model(config);
  train(model, 0, examples.size());
  std::vector<std::string> steps;
  const FittedWeights with_callback = fit(model, [&](const std::string& step) {
    steps.push_back(step);
    get_scores(model, "a callback may classify other texts");
  });
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  EXPECT_EQ(steps.size(), 3U);
  const FittedWeights without_callback = fit(model);
  EXPECT_EQ(with_callback.parameters, without_callback.parameters);
  EXPECT_EQ(read_reference_model(with_callback.weights.entries()),
            read_reference_model(without_callback.weights.entries()));
}

TEST(FittedModel, MatchesUnfittedAccuracyAfterLabelsAreCorrected) {
  const Corpus corpus = generate_corpus(1, 600);
  Corpus mislabelled = corpus;
  for (auto& [text, label] : mislabelled) {
    label = (label + 1) % kSyntheticLabelCount;
  }
  Classifier corrected = make_classifier(mislabelled);
  add_fit(corrected, mislabelled);
  train_corpus(corrected, mislabelled, -1);
  train_corpus(corrected, corpus);
  Classifier unfitted = make_classifier(corpus);
  for (const Corpus& texts : {corpus, generate_corpus(2, 1000)}) {
    EXPECT_GT(evaluate_model(corrected, texts).accuracy,
              evaluate_model(unfitted, texts).accuracy - 0.01);
  }
}

// Counts that leak into validation make the naive Bayes score look perfect, and so overconfident.
TEST(FittedModel, StaysCalibratedAfterRepeatedTraining) {
  const Corpus corpus = generate_corpus(1, 600);
  const auto compute_log_loss = [&](int multiplicity) {
    Classifier model = make_classifier(corpus, multiplicity);
    add_fit(model, corpus);
    return evaluate_model(model, generate_corpus(2, 500)).log_loss;
  };
  const double expected = compute_log_loss(1);
  EXPECT_NEAR(compute_log_loss(2), expected, 0.03);
  EXPECT_NEAR(compute_log_loss(5), expected, 0.03);
}

TEST(FittedModel, IgnoresRowOrderPastMemoryLimit) {
  constexpr std::size_t kMaxMemoryBytes = 256 << 10;
  Corpus corpus = generate_corpus(1, 600);
  corpus.insert(corpus.end(), 400, {"w1 w2 w3", 0});
  Classifier model = make_classifier(corpus);
  const FittedWeights shuffled = fit_corpus(model, corpus, kMaxMemoryBytes);
  EXPECT_LT(shuffled.weights.size().entries, fit_corpus(model, corpus).weights.size().entries / 2);
  std::ranges::sort(corpus);
  const FittedWeights sorted = fit_corpus(model, corpus, kMaxMemoryBytes);
  EXPECT_EQ(sorted.parameters, shuffled.parameters);
  EXPECT_EQ(read_reference_model(sorted.weights.entries()),
            read_reference_model(shuffled.weights.entries()));
}

}  // namespace
}  // namespace connotation::testing_model
