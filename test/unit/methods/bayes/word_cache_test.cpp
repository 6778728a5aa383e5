#include "core/methods/bayes/word_cache.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <vector>

namespace connotation::testing_model {
namespace {

TEST(WordCacheView, RehashKeepsCollidingKeysOfCurrentEpoch) {
  constexpr std::uint64_t kOldEpoch = kEpochStep;
  constexpr std::uint64_t kEpoch = 2 * kEpochStep;
  constexpr std::uint64_t kOldKey = 0x1028;
  constexpr std::array<std::uint64_t, WordCacheView::kMaxProbes> kKeys{0x103, 0x203, 0x303, 0x443};
  std::vector<WeightCacheEntry> small_slots(64);
  std::vector<WeightCacheEntry> large_slots(256);
  const WordCacheView small{small_slots.data(), small_slots.size(), sizeof(WeightCacheEntry)};
  const WordCacheView large{large_slots.data(), large_slots.size(), sizeof(WeightCacheEntry)};
  *small.find(kOldKey, kOldEpoch) = {kOldKey ^ kOldEpoch, 0, 1};
  for (const std::uint64_t key : kKeys) {
    *small.find(key, kEpoch) = {key ^ kEpoch, 0, static_cast<float>(key)};
  }

  large.insert_all(small, kEpoch);
  for (const std::uint64_t key : kKeys) {
    EXPECT_EQ(large.find(key, kEpoch)->tag, key ^ kEpoch);
    EXPECT_EQ(large.find(key, kEpoch)->support, static_cast<float>(key));
  }
  EXPECT_NE(large.find(kOldKey, kEpoch)->tag, kOldKey ^ kEpoch);
}

}  // namespace
}  // namespace connotation::testing_model
