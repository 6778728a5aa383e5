#include <gtest/gtest.h>

#include <vector>

#include "core/training/fit/discriminant.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

LinearHead fit_head(const std::vector<std::pair<DenseVector, LabelId>>& examples,
                    std::size_t label_count) {
  DiscriminantStatistics statistics(1, label_count);
  std::vector<const DenseVector*> vectors;
  for (const auto& [vector, label] : examples) {
    statistics.add_to_label(vector, label, 1);
    vectors.push_back(&vector);
  }
  statistics.add_to_scatter(vectors);
  return statistics.fit_head();
}

Float4 compute_scores(const LinearHead& head, Float4 input) {
  std::vector<Float4> scores;
  head.score({{input}, {}}, std::nullopt, scores);
  return scores.front();
}

// The labels' means are (2, 1) and (0, 1), and the noise is (u, u + v) with u and v each -1 or 1.
// The covariance is [1 1; 1 2], whose inverse maps the difference of the means to (4, -2).
TEST(Discriminant, ConvergesToLogLikelihoodRatio) {
  std::vector<std::pair<DenseVector, LabelId>> examples;
  for (int i = 0; i < 16000; ++i) {
    const float u = (i & 1) != 0 ? 1 : -1;
    const float v = (i & 2) != 0 ? 1 : -1;
    const LabelId label = (i >> 2) & 1;
    examples.push_back({{Float4{(label == 0 ? 2 : 0) + u, 1 + u + v, 0, 0}}, label});
  }
  const LinearHead head = fit_head(examples, 2);
  for (const Float4 input : {Float4{1, 1, 0, 0}, Float4{2, 1, 0, 0}, Float4{1, 3, 0, 0}}) {
    const Float4 scores = compute_scores(head, input);
    EXPECT_NEAR(scores[0] - scores[1], 4 * (input[0] - 1) - 2 * (input[1] - 1), 0.05);
  }
}

TEST(Discriminant, IsNearestCentroidWithOneVectorPerLabel) {
  const std::vector<std::pair<DenseVector, LabelId>> examples{
      {{Float4{1, 0, 0, 0}}, 0}, {{Float4{0, 2, 1, 0}}, 1}, {{Float4{-1, -1, 0, 0}}, 2}};
  const LinearHead head = fit_head(examples, 4);
  for (const auto& [vector, label] : examples) {
    const Float4 scores = compute_scores(head, vector.front() + Float4{0.2F, -0.1F, 0.2F, 5});
    EXPECT_GT(scores[label], scores[(label + 1) % 3]);
    EXPECT_GT(scores[label], scores[(label + 2) % 3]);
    EXPECT_EQ(scores[3], 0) << "label 3 has no vector";
  }
}

TEST(Discriminant, ScoresZeroWithoutDistinctVectors) {
  const DenseVector vector{Float4{1, 2, 3, 4}};
  for (const LinearHead& head :
       {fit_head({}, 2), fit_head({{vector, 0}}, 2), fit_head({{vector, 0}, {vector, 1}}, 2)}) {
    EXPECT_EQ(compute_scores(head, Float4{4, 3, 2, 1})[0], 0);
  }
}

}  // namespace
}  // namespace connotation::testing_model
