// A fixture with random examples for a bayes model.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/classifier/classifier.hpp"
#include "core/training/count_accumulator.hpp"
#include "core/training/fit/fitter.hpp"
#include "unit/support/text_helpers.hpp"

namespace connotation::testing_model {

// The parameter is the label count. Two labels are "+" and "-", which enable the negation rule.
// More are topics, which enable back-off between plain and negated words.
class BayesFixture : public ::testing::TestWithParam<int> {
 protected:
  BayesFixture() {
    std::vector<std::string> names{"+", "-"};
    if (GetParam() > 2) {
      names.clear();
      while (std::ssize(names) < GetParam()) {
        names.push_back("topic " + std::to_string(names.size()));
      }
    }
    Settings settings;
    settings.labels = LabelSet(names);
    config = std::make_shared<ModelConfig>(settings);
    for (int i = 0; i < 300; ++i) {
      const LabelId label = i % GetParam();
      examples.emplace_back(generate_random_text(random, 12) + (label % 2 == 0 ? " good" : " bad"),
                            label);
    }
  }

  void train(Classifier& model, std::size_t begin, std::size_t end) const {
    CountAccumulator accumulator(config);
    for (std::size_t i = begin; i < end; ++i) {
      accumulator.add({examples[i].first, examples[i].second}, scoring_state);
    }
    Totals totals = model.totals();
    totals.add(accumulator.totals());
    model.feature_table().add(*accumulator.counts().drain());
    model.set_totals(totals);
  }

  FittedWeights fit(
      Classifier& model,
      const ProgressCallback& progress = [](const std::string& /*step*/) {}) const {
    const auto visit_examples = [&](const ExampleVisitor& visit) {
      for (const auto& [text, label] : examples) {
        visit({text, label});
      }
    };
    return fit_weights(model, visit_examples, progress);
  }

  void fit_and_apply(Classifier& model) const {
    const FittedWeights fitted_weights = fit(model);
    Totals totals = model.totals();
    totals.fit_parameters = fitted_weights.parameters;
    model.feature_table().add(*fitted_weights.weights.entries());
    model.set_totals(totals);
  }

  static std::vector<double> get_scores(Classifier& model, std::string_view text) {
    const Prediction* prediction = model.predict(text, scoring_state);
    return prediction != nullptr ? prediction->scores : std::vector<double>{};
  }

  // `cold` has the same counts as `warm`, but its caches are discarded before each text. Some texts
  // have more words than kFeatureBatchSize or than the word cache has slots.
  void expect_same_scores(Classifier& warm, Classifier& cold) {
    Random texts(2);
    int prediction_count = 0;
    for (int i = 0; i < 300; ++i) {
      const std::string text = generate_random_text(texts, i % 100 == 99 ? 10000 : 12);
      cold.set_feature_table(std::move(cold.feature_table()));
      const std::vector<double> expected = get_scores(cold, text);
      ASSERT_EQ(get_scores(warm, text), expected) << text.substr(0, 200);
      ASSERT_EQ(get_scores(warm, text), expected) << text.substr(0, 200);
      prediction_count += expected.empty() ? 0 : 1;
    }
    EXPECT_GT(prediction_count, 250);
  }

  Random random{1};
  ModelConfigPtr config;
  std::vector<std::pair<std::string, LabelId>> examples;
};

}  // namespace connotation::testing_model
