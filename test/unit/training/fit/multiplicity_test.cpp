#include <gtest/gtest.h>

#include <vector>

#include "core/training/fit/multiplicity.hpp"
#include "unit/training/fit/synthetic_corpus.hpp"

namespace connotation::testing_model {
namespace {

std::vector<int> estimate_multiplicities(Classifier& model, const Corpus& corpus) {
  MultiplicityEstimator estimator(model);
  for (const auto& [text, label] : corpus) {
    estimator.add_example(model.config().tokenize(text, scoring_state), label);
  }
  return std::move(estimator).estimate();
}

TEST(MultiplicityEstimator, RecoversUnequalMultiplicities) {
  const Corpus corpus = generate_corpus(1, 200);
  Classifier model = make_classifier(generate_corpus(2, 200));
  Random random(3);
  std::vector<int> expected;
  for (const auto& example : corpus) {
    expected.push_back(static_cast<int>(random.draw_integer(1, 5)));
    train_corpus(model, {example}, expected.back());
  }
  EXPECT_EQ(estimate_multiplicities(model, corpus), expected);
}

TEST(MultiplicityEstimator, DividesCopiesAmongTextsThatShareAllFeatures) {
  const Corpus corpus{{"good", 0}, {"good", 0}, {"good good", 0}, {"good", 1}};
  for (const int multiplicity : {1, 2, 1000}) {
    Classifier model = make_classifier(corpus, multiplicity);
    EXPECT_EQ(estimate_multiplicities(model, corpus), std::vector(corpus.size(), multiplicity));
  }
}

}  // namespace
}  // namespace connotation::testing_model
