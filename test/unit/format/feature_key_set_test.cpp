#include "core/format/feature_key_set.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

namespace connotation {
namespace {

FeatureKeySet copy_through_bytes(FeatureKeySet& keys) {
  std::string bytes;
  keys.write(bytes);
  ByteReader reader(bytes);
  return FeatureKeySet::read(reader);
}

TEST(FeatureKeySet, ListsDistinctKeysInOrder) {
  FeatureKeySet keys;
  EXPECT_TRUE(keys.empty());
  for (std::uint64_t i = 0; i < 5 * FeatureKeySet::kMaxKeyCount; ++i) {
    keys.add(7 - i % 3);
  }
  EXPECT_FALSE(keys.has_all_keys());
  EXPECT_EQ(copy_through_bytes(keys).list_keys(), (std::vector<std::uint64_t>{5, 6, 7}));
}

TEST(FeatureKeySet, HasAllKeysBeyondLimit) {
  FeatureKeySet keys;
  for (std::uint64_t key = 0; key < FeatureKeySet::kMaxKeyCount; ++key) {
    keys.add(key);
  }
  EXPECT_FALSE(copy_through_bytes(keys).has_all_keys());
  keys.add(FeatureKeySet::kMaxKeyCount);
  FeatureKeySet sum;
  sum.add(copy_through_bytes(keys));
  EXPECT_TRUE(sum.has_all_keys());
  EXPECT_FALSE(sum.empty());
}

}  // namespace
}  // namespace connotation
