#include <gtest/gtest.h>

#include "core/evaluation/metrics.hpp"

namespace connotation {
namespace {

TEST(ClassificationMetrics, CountsMissingPredictionAsIncorrect) {
  ClassificationMetrics metrics;
  metrics.add(0, 0);
  metrics.add(0, 0);
  metrics.add(1, 0);
  metrics.add(1, 1);
  metrics.add(1, {});
  metrics.add(3, {});
  EXPECT_EQ(metrics.texts(), 6);
  EXPECT_EQ(metrics.accuracy(), 0.5);
  EXPECT_EQ(metrics.coverage(), 4.0 / 6);
  EXPECT_EQ(metrics.micro_precision(), 3.0 / 4);
  EXPECT_DOUBLE_EQ(metrics.labels()[0].precision(), 2.0 / 3);
  EXPECT_DOUBLE_EQ(metrics.labels()[1].recall(), 1.0 / 3);
  EXPECT_EQ(metrics.labels()[3].precision(), 0);
  EXPECT_DOUBLE_EQ(metrics.macro_f1().value_or(0), (0.8 + 0.5 + 0) / 3);  // label 2 never occurs
}

TEST(ClassificationMetrics, ComparesLabelSets) {
  ClassificationMetrics metrics;
  metrics.add({0, 1}, {1, 0});
  metrics.add({0, 1}, {1, 2});
  metrics.add({}, {});
  metrics.add({}, 2);
  EXPECT_EQ(metrics.accuracy(), 0.5);
  EXPECT_DOUBLE_EQ(metrics.micro_f1().value_or(0), 2.0 * 3 / (4 + 5));
  EXPECT_DOUBLE_EQ(metrics.macro_f1().value_or(0), (2.0 / 3 + 1 + 0) / 3);
}

TEST(ClassificationMetrics, AreUndefinedWhenEmpty) {
  const ClassificationMetrics metrics;
  EXPECT_EQ(metrics.accuracy(), std::nullopt);
  EXPECT_EQ(metrics.micro_precision(), std::nullopt);
  EXPECT_EQ(metrics.micro_f1(), std::nullopt);
  EXPECT_EQ(metrics.macro_f1(), std::nullopt);
}

TEST(CalibrationError, SumsTheErrorOfEachBin) {
  CalibrationError error;
  EXPECT_EQ(error.get(), std::nullopt);
  error.add(0.85, true);
  error.add(0.85, true);
  error.add(0.85, false);
  error.add(0.55, true);
  EXPECT_NEAR(error.get().value_or(0), ((3 * 0.85 - 2) + (1 - 0.55)) / 4, 1e-12);
}

}  // namespace
}  // namespace connotation
