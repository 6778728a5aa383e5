#include <gtest/gtest.h>

#include "core/training/bulk_counter.hpp"

#include "unit/training/training_helpers.hpp"

namespace connotation::testing_model {
namespace {

TEST(BulkCounter, ResultDoesNotDependOnPartitioning) {
  Random random(2);
  const ModelConfigPtr config = make_unigram_config();
  ReferenceModel expected;
  BulkCounter combined(config);
  for (LabelId i = 0; i < 30; ++i) {
    BulkCounter partial(config);
    combined.add(generate_text(random, 500, 0, 1, expected), 0, scoring_state);
    partial.add(generate_text(random, 500, i % 2, 1, expected), i % 2, scoring_state);
    if (i % 3 == 0) {
      combined.add(partial.totals(), *partial.take_unspilled_entries());
    } else {
      combined.add(partial);
    }
    ASSERT_EQ(read_reference_model(combined.entries()), expected) << i;
  }
  EXPECT_EQ(combined.totals().labels[0].texts, 45);
  EXPECT_EQ(combined.totals().labels[1].texts, 15);
}

TEST(BulkCounter, SpillsWithinItsMemoryLimitAndKeepsFewRuns) {
  constexpr std::size_t kMaxBytes = 16 << 10;
  Random random(3);
  ReferenceModel expected;
  int spill_count = 0;
  BulkCounter counter(make_unigram_config(), {kMaxBytes, [&](EntryStream& entries) {
                                                ++spill_count;
                                                return make_run_in_memory(entries);
                                              }});
  for (LabelId i = 0; i < 5000; ++i) {
    counter.add(generate_text(random, 100000, i % 2, 1, expected), i % 2, scoring_state);
    ASSERT_LE(counter.get_memory_bytes(), kMaxBytes);
  }
  EXPECT_EQ(read_reference_model(counter.entries()), expected);
  EXPECT_EQ(counter.totals().texts(), 5000);
  EXPECT_GT(spill_count, 20);
  EXPECT_LT(counter.take_spilled_runs().size(), 10U);
}

}  // namespace
}  // namespace connotation::testing_model
