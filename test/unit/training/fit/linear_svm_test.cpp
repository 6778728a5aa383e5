#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/training/fit/linear_svm.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

constexpr std::uint32_t kFeatureCount = 12;

// Returns a dataset with imbalanced labels, each correlated with one feature.
SparseDataset make_random_dataset(std::uint32_t label_count) {
  Random random(label_count);
  SparseDataset dataset;
  for (std::uint32_t i = 0; i < 100; ++i) {
    const auto label = static_cast<std::uint32_t>(
        i < label_count ? i : random.draw_integer(0, label_count) % label_count);
    SparseDataset::Sample sample{static_cast<std::uint64_t>(random.draw_integer(0, 1 << 30)),
                                 static_cast<std::uint32_t>(dataset.elements.size()), 0, label, 0};
    for (std::uint32_t feature = 0; feature < kFeatureCount; ++feature) {
      if (random.draw_integer(0, 9) < (feature == label % kFeatureCount ? 8 : 2)) {
        const float value = static_cast<float>(random.draw_integer(2, 10)) / 10;
        dataset.elements.push_back({feature, value});
        ++sample.element_count;
        sample.squared_norm += value * value;
      }
    }
    sample.private_squared_norm = i % 3 == 0 ? 0.5F : 0;
    sample.squared_norm += sample.private_squared_norm;
    dataset.samples.push_back(sample);
  }
  return dataset;
}

double compute_margin(const LinearSvm& svm, std::span<const SparseDataset::SparseElement> elements,
                      std::size_t label) {
  double margin = 0;
  for (const SparseDataset::SparseElement& element : elements) {
    margin += svm.get_weight(element.feature, label) * element.value;
  }
  return margin;
}

// The primal problem is convex, so the gradient is zero at its solution: each weight is the sum of
// the samples' signed duals times their values. Private features absorb part of a sample's hinge
// loss.
void expect_optimal(const LinearSvm& svm, const SparseDataset& dataset, std::uint32_t label_count,
                    double c) {
  const auto count = static_cast<double>(dataset.samples.size());
  double mean_squared_norm = 0;
  std::vector<double> sizes(label_count);
  for (const SparseDataset::Sample& sample : dataset.samples) {
    mean_squared_norm += sample.squared_norm / count;
    ++sizes[sample.label_index];
  }
  for (std::uint32_t label = 0; label < label_count; ++label) {
    std::vector<double> weights(kFeatureCount);
    for (const SparseDataset::Sample& sample : dataset.samples) {
      const auto elements = dataset.get_elements(sample);
      const double target = sample.label_index == label ? 1 : -1;
      const double penalty =
          c / mean_squared_norm / std::sqrt(sizes[sample.label_index] * label_count / count);
      const double hinge_loss = std::max(1 - target * compute_margin(svm, elements, label), 0.0);
      const double signed_dual =
          target * hinge_loss / (1 / (2 * penalty) + sample.private_squared_norm);
      for (const SparseDataset::SparseElement& element : elements) {
        weights[element.feature] += signed_dual * element.value;
      }
    }
    for (std::uint32_t feature = 0; feature < kFeatureCount; ++feature) {
      ASSERT_NEAR(svm.get_weight(feature, label), weights[feature], 1e-3) << label;
    }
  }
}

// add_weighted_vectors() processes 32, 12 or 4 labels at a time.
class LinearSvmByLabelCount : public ::testing::TestWithParam<std::uint32_t> {};
INSTANTIATE_TEST_SUITE_P(LabelCounts, LinearSvmByLabelCount, ::testing::Values(2, 4, 5, 13, 50));

TEST_P(LinearSvmByLabelCount, ConvergesToPrimalOptimumAfterWarmStart) {
  const SparseDataset dataset = make_random_dataset(GetParam());
  LinearSvm svm(dataset, kFeatureCount, GetParam());
  for (const double c : {0.25, 1.5, 0.6}) {
    svm.train(c, 200);
    expect_optimal(svm, dataset, GetParam(), c);
  }
}

TEST_P(LinearSvmByLabelCount, MarginsEqualDotProducts) {
  const SparseDataset dataset = make_random_dataset(GetParam());
  LinearSvm svm(dataset, kFeatureCount, GetParam());
  svm.train(1, 3);
  for (const SparseDataset::Sample& sample : dataset.samples) {
    const Float4* margins = svm.compute_margins(dataset.get_elements(sample));
    for (std::size_t label = 0; label < GetParam(); ++label) {
      ASSERT_NEAR(get_lane(margins, label),
                  compute_margin(svm, dataset.get_elements(sample), label), 1e-5);
    }
  }
}

TEST(LinearSvm, ResultDoesNotDependOnSampleOrder) {
  SparseDataset dataset = make_random_dataset(3);
  LinearSvm forwards(dataset, kFeatureCount, 3);
  std::reverse(dataset.samples.begin(), dataset.samples.end());
  LinearSvm backwards(dataset, kFeatureCount, 3);
  forwards.train(1, 2);
  backwards.train(1, 2);
  for (std::uint32_t feature = 0; feature < kFeatureCount; ++feature) {
    EXPECT_NE(forwards.get_weight(feature, 1), 0);
    EXPECT_EQ(forwards.get_weight(feature, 1), backwards.get_weight(feature, 1));
  }
}

// Duplicate texts are held out together, which can leave the training set empty.
TEST(LinearSvm, EmptyDatasetGivesZeroMargins) {
  LinearSvm svm({}, 0, 2);
  svm.train(1, 2);
  EXPECT_EQ(get_lane(svm.compute_margins({}), 0), 0);
  EXPECT_EQ(get_lane(svm.compute_margins({}), 1), 0);
}

}  // namespace
}  // namespace connotation::testing_model
