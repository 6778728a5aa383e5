#include "core/common/bloom_filter.hpp"

#include <gtest/gtest.h>

#include <string>

#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

constexpr int kKeyCount = 18000;

TEST(BloomFilter, HasNoFalseNegativesAndFewFalsePositives) {
  BloomFilter filter(kKeyCount);
  for (int i = 0; i < kKeyCount; ++i) {
    filter.add(compute_word_key("in" + std::to_string(i)));
  }
  int false_positives = 0;
  for (int i = 0; i < kKeyCount; ++i) {
    ASSERT_TRUE(filter.may_contain(compute_word_key("in" + std::to_string(i))));
    false_positives += filter.may_contain(compute_word_key("out" + std::to_string(i))) ? 1 : 0;
  }
  EXPECT_LT(false_positives, kKeyCount / 20);
}

}  // namespace
}  // namespace connotation::testing_model
