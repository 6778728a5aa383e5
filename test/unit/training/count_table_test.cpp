#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "core/training/count_accumulator.hpp"
#include "core/training/count_table.hpp"
#include "unit/training/training_helpers.hpp"

namespace connotation::testing_model {
namespace {

// The largest vocabulary needs many blocks, sort bins and rehashes.
TEST(CountTable, MatchesReferenceModel) {
  Random random(1);
  CountAccumulator accumulator(make_unigram_config());
  for (const int vocabulary_size : {1, 50, 20000}) {
    ReferenceModel expected;
    for (int i = 0; i < 300; ++i) {
      const auto label = static_cast<LabelId>(random.draw_integer(0, 3));
      const int count_delta = i % 3 == 0 ? -1 : 1;
      accumulator.add({generate_text(random, vocabulary_size, label, count_delta, expected), label,
                       count_delta},
                      scoring_state);
    }
    for (const auto& [word, values] : expected) {
      ASSERT_EQ(accumulator.counts().get_delta(compute_word_key(word), values.begin()->first).count,
                values.begin()->second);
    }
    EXPECT_EQ(accumulator.counts().get_delta(compute_word_key("absent"), 0).count, 0);
    EXPECT_EQ(read_reference_model(accumulator.counts().drain()), expected) << vocabulary_size;
  }
  EXPECT_EQ(read_reference_model(accumulator.counts().drain()), ReferenceModel());
}

// These keys share a tag, whose home is the last bucket, so they overflow and wrap around.
TEST(CountTable, SeparatesKeysWithEqualTags) {
  const TokenizedText tokens = make_unigram_config()->tokenize("word", scoring_state);
  constexpr std::uint64_t kFirstKey = 0xffffffff00000000;
  constexpr std::int64_t kKeyCount = 200;
  std::vector<Feature> features;
  CountTable table;
  for (std::int64_t i = kKeyCount - 1; i >= 0; --i) {
    features.push_back({.key = kFirstKey + i});
    table.add(features, tokens, 0, {.count = 1});
  }
  const EntryStreamPtr entries = table.drain();
  for (std::int64_t i = 0; i < kKeyCount; ++i) {
    const FeatureEntry* entry = entries->next();
    ASSERT_NE(entry, nullptr);
    EXPECT_EQ(entry->key, kFirstKey + i);
    EXPECT_EQ(get_total_count(entry->row), i + 1);
  }
  EXPECT_EQ(entries->next(), nullptr);
}

}  // namespace
}  // namespace connotation::testing_model
