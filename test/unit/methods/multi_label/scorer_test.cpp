#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "core/methods/multi_label/count_weights.hpp"
#include "unit/training/fit/multi_label_corpus.hpp"

namespace connotation::testing_model {
namespace {

// The expected values are from the formulas of docs/bayes.md, evaluated in Python.
TEST(CountWeights, MatchesDocumentedFormulas) {
  Totals totals(3);
  totals.labels = {{20, 500}, {1, 25}, {}};
  totals.all_texts = {100, 2000};
  const CountWeights weights(totals);
  EXPECT_NEAR(weights.get_weight(0, 6, 8), 3.8432, 1e-3);
  EXPECT_NEAR(weights.get_weight(0, 0, 8), -3.6243, 1e-3);
  EXPECT_EQ(weights.get_weight(1, 0, 8), 0);
  EXPECT_EQ(weights.get_weight(2, 3, 8), 0);
  EXPECT_NEAR(weights.get_bias(0), -0.5088, 1e-3);
}

TEST(MultiLabelScorer, LearnsFromOneTextPerLabel) {
  Classifier model =
      make_tagger({{"please refund the invoice", 0}, {"the parcel came late", 1}}, 2);
  EXPECT_EQ(predict_tags(model, "refund"), LabelList(0));
  EXPECT_EQ(predict_tags(model, "where is the parcel"), LabelList(1));
  EXPECT_EQ(predict_tags(model, "what about the weather"), LabelList());
  EXPECT_EQ(model.predict("zorble", scoring_state), nullptr);
}

// The label counts select the dense and the sparse form of the cached weights.
class MultiLabelScores : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(LabelCounts, MultiLabelScores, ::testing::Values(3, 70));

// An explanation decodes each row, without the cache.
TEST_P(MultiLabelScores, EqualSumOfExplanation) {
  const TaggedCorpus corpus = generate_tagged_corpus(1, 300, GetParam());
  Classifier model = make_tagger(corpus, GetParam());
  std::string long_text = "not ";
  for (const TaggedText& example : corpus) {
    long_text += example.text + " ";
  }
  for (int round = 0; round < 3; ++round) {
    for (const std::string& text :
         {corpus[0].text, corpus[1].text + " no w11 unknown!", long_text}) {
      Explanation explanation;
      const std::vector<double> scores = model.predict(text, scoring_state, &explanation)->scores;
      std::vector<double> sums(scores.size());
      for (const Explanation::Contribution& contribution : explanation.sort_by_magnitude()) {
        sums[contribution.label] += contribution.weight;
      }
      for (LabelId label = 0; label < scores.size(); ++label) {
        if (model.totals().is_trained(label)) {
          ASSERT_NEAR(scores[label], sums[label], 1e-3) << "round " << round;
        }
      }
    }
    if (round == 0) {
      fit_tagger(model, corpus);
    } else {
      train_tagged(model, {corpus[0]}, -1);
    }
  }
}

}  // namespace
}  // namespace connotation::testing_model
