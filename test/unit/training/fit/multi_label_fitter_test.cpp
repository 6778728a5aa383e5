#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/common/interrupt.hpp"
#include "core/common/probability_math.hpp"
#include "core/training/fit/multi_label_thresholds.hpp"
#include "unit/training/fit/multi_label_corpus.hpp"

namespace connotation::testing_model {
namespace {

constexpr int kTagCount = 20;  // more than one block

double get_tag_probability(Classifier& model, const std::string& text, LabelId label) {
  return model.predict(text, scoring_state)->probability(label);
}

// "maybe" has label 0 in a fifth of its texts, and no other text has it. The words of its phrase
// always co-occur, so the counts overrate them.
TaggedCorpus generate_ambiguous_corpus() {
  TaggedCorpus corpus;
  Random random(4);
  for (int i = 0; i < 1000; ++i) {
    const std::string filler = " w" + std::to_string(random.draw_integer(10, 29)) + " w" +
                               std::to_string(random.draw_integer(30, 59));
    corpus.push_back({(i % 2 == 0 ? "maybe red green blue" : "other") + filler,
                      i % 10 == 0 ? LabelList(0) : LabelList()});
  }
  return corpus;
}

double compute_mean_probability(Classifier& model, const std::string& phrase) {
  double sum = 0;
  for (int word = 10; word < 30; ++word) {
    sum += get_tag_probability(
        model, phrase + " w" + std::to_string(word) + " w" + std::to_string(word + 25), 0);
  }
  return sum / 20;
}

TEST(MultiLabelFit, PredictsNewTextsAndStoresFewWeights) {
  const TaggedCorpus corpus = generate_tagged_corpus(1, 800, kTagCount);
  Classifier model = make_tagger(corpus, kTagCount);
  const FittedWeights fitted = fit_tagger(model, corpus);
  const double f1 = compute_tagger_f1(model, generate_tagged_corpus(2, 500, kTagCount));
  EXPECT_GT(f1, 0.95);
  EXPECT_NEAR(fitted.summary.validation_accuracy.value_or(0), f1, 0.05);
  std::size_t weight_count = 0;
  for (const auto& [text, row] : read_reference_model(fitted.weights.entries())) {
    weight_count += std::count_if(row.begin(), row.end(), [](const auto& element) {
      return get_column_block(element.first) == ColumnBlock::fitted_weight;
    });
  }
  EXPECT_LT(weight_count, fitted.weights.size().entries * kTagCount / 2);
}

TEST(MultiLabelFit, CalibratesProbabilitiesAndAppliesWeights) {
  TaggedCorpus corpus = generate_ambiguous_corpus();
  const auto fit_and_score = [&](ClassWeight class_weight) {
    Classifier model = make_tagger(corpus, 2);
    fit_tagger(model, corpus, {.class_weight = class_weight});
    return compute_mean_probability(model, "maybe red green blue");
  };
  EXPECT_NEAR(fit_and_score(ClassWeight::none), 0.2, 0.05);
  // The odds of 1 to 4, times the 9 that balances the label.
  EXPECT_NEAR(fit_and_score(ClassWeight::balanced), 9.0 / 13, 0.08);
  for (TaggedText& example : corpus) {
    example.weight = example.labels.empty() ? 1 : 4;
  }
  EXPECT_NEAR(fit_and_score(ClassWeight::none), 0.5, 0.08);
}

TEST(MultiLabelFit, IgnoresRowOrderPastMemoryLimit) {
  TaggedCorpus corpus = generate_tagged_corpus(1, 400, kTagCount);
  corpus.push_back({corpus[0].text, {3, 4}, 2});
  const auto fit = [&](std::size_t max_memory_bytes) {
    Classifier model = make_tagger(corpus, kTagCount);
    return fit_tagger(model, corpus, {max_memory_bytes});
  };
  const FittedWeights limited = fit(256 << 10);
  const FittedWeights unlimited = fit(kDefaultFitMemoryBytes);
  EXPECT_LT(limited.weights.size().entries, unlimited.weights.size().entries / 2);
  std::reverse(corpus.begin(), corpus.end());
  EXPECT_EQ(fit(kDefaultFitMemoryBytes).parameters, unlimited.parameters);
  const FittedWeights reversed = fit(256 << 10);
  EXPECT_EQ(reversed.parameters, limited.parameters);
  EXPECT_EQ(read_reference_model(reversed.weights.entries()),
            read_reference_model(limited.weights.entries()));
}

TEST(MultiLabelFit, FollowsLaterTrainingAndUntraining) {
  const TaggedCorpus corpus = generate_tagged_corpus(1, 400, kTagCount);
  Classifier model = make_tagger(corpus, kTagCount + 1);
  fit_tagger(model, corpus);
  const std::string text = "w11 w12 w13 novel";
  const std::vector<double> fitted_scores = model.predict(text, scoring_state)->scores;
  EXPECT_EQ(predict_tags(model, text), LabelList());

  // The second label is not in the fit.
  const TaggedCorpus corrections(5, {text, {2, kTagCount}});
  train_tagged(model, corrections);
  EXPECT_EQ(predict_tags(model, text), corrections.front().labels);
  train_tagged(model, corrections, -1);
  EXPECT_EQ(model.predict(text, scoring_state)->scores, fitted_scores);
}

TEST(MultiLabelFit, FadesWhenLabelsAreCorrected) {
  const TaggedCorpus corpus = generate_tagged_corpus(1, 600, kTagCount);
  TaggedCorpus mislabelled = corpus;
  for (TaggedText& example : mislabelled) {
    std::vector<LabelId> labels;
    for (const LabelId label : example.labels) {
      labels.push_back((label + 1) % kTagCount);
    }
    example.labels = LabelList(labels);
  }
  Classifier model = make_tagger(mislabelled, kTagCount);
  fit_tagger(model, mislabelled);
  train_tagged(model, mislabelled, -1);
  train_tagged(model, corpus);
  Classifier unfitted = make_tagger(corpus, kTagCount);
  const TaggedCorpus test_corpus = generate_tagged_corpus(2, 500, kTagCount);
  EXPECT_GT(compute_tagger_f1(model, test_corpus), compute_tagger_f1(unfitted, test_corpus) - 0.05);
}

TEST(MultiLabelFit, LearnsFromEmbeddingsAndUnlabelledTexts) {
  constexpr int kLabelCount = 6;
  EmbeddingSet set(kLabelCount);
  for (LabelId label = 0; label < kLabelCount; ++label) {
    std::array<std::int8_t, kLabelCount> values{};
    values[label] = 100;
    for (int variant = 0; variant < kKeywordsPerTag; ++variant) {
      set.add(make_tag_keyword(label, variant), {values, 0.01F});
    }
  }
  // The labelled texts lack one keyword. In the unlabelled ones, "synonym" accompanies label 1.
  const std::string unseen_keyword = make_tag_keyword(0, 0);
  TaggedCorpus corpus = generate_tagged_corpus(1, 60, kLabelCount);
  std::erase_if(corpus, [&](const TaggedText& example) {
    return example.text.find(unseen_keyword) != std::string::npos;
  });
  const auto unlabelled_texts = [](const TextVisitor& visit) {
    for (const TaggedText& example : generate_tagged_corpus(3, 400, kLabelCount)) {
      visit(example.text + (example.labels.contains(1) ? " synonym" : ""));
    }
  };
  const auto fit = [&](const AuxiliaryData& auxiliary) {
    Classifier model = make_tagger(corpus, kLabelCount);
    fit_tagger(model, corpus, {.auxiliary = auxiliary});
    return model;
  };
  Classifier plain = fit({});
  Classifier embedded = fit({&set, "set"});
  Classifier self_trained = fit({.unlabelled_texts = unlabelled_texts});
  Classifier both = fit({&set, "set", unlabelled_texts});
  const std::string text = unseen_keyword + " w11 w12";
  EXPECT_FALSE(predict_tags(plain, text).contains(0));
  EXPECT_TRUE(predict_tags(embedded, text).contains(0));
  EXPECT_TRUE(predict_tags(both, text).contains(0));
  const auto get_synonym_gain = [](Classifier& model) {
    const double score = model.predict("w11 synonym", scoring_state)->scores[1];
    return score - model.predict("w11 unknown", scoring_state)->scores[1];
  };
  EXPECT_NEAR(get_synonym_gain(plain), 0, 1e-6);
  EXPECT_GT(get_synonym_gain(self_trained), 0.1);
}

TEST(MultiLabelFit, CanBeCancelled) {
  const TaggedCorpus corpus = generate_tagged_corpus(1, 100, kTagCount);
  Classifier model = make_tagger(corpus, kTagCount);
  static int remaining_checks = 0;
  remaining_checks = 2000;
  const auto previous_hook = std::exchange(check_interrupt, [] {
    if (--remaining_checks == 0) {
      throw std::runtime_error("cancelled");
    }
  });
  EXPECT_THROW(fit_tagger(model, corpus), std::runtime_error);
  check_interrupt = previous_hook;
}

TEST(ThresholdChooser, LowersThresholdOfLabelWithLowF1) {
  ThresholdChooser chooser(3);
  const auto add_calibrated = [&](LabelId label, double probability, double pair_count) {
    chooser.add(label, compute_log_odds(probability), true, pair_count * probability);
    chooser.add(label, compute_log_odds(probability), false, pair_count * (1 - probability));
  };
  add_calibrated(0, 0.9, 1000);
  add_calibrated(0, 0.3, 100);
  add_calibrated(1, 0.3, 100);
  const std::vector<double> thresholds = chooser.choose_thresholds(std::array<LabelId, 2>{0, 1});
  EXPECT_GT(thresholds[0], 0.3);
  EXPECT_LT(thresholds[1], 0.3);
  EXPECT_EQ(thresholds[2], 0.5);
  // 900 true positives, 1,000 predicted and 960 actual.
  EXPECT_NEAR(chooser.compute_micro_f1(std::array{0.5, 0.5, 0.5}).value_or(0), 1800.0 / 1960, 1e-9);
}

}  // namespace
}  // namespace connotation::testing_model
