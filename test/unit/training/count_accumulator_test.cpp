#include <gtest/gtest.h>

#include <array>
#include <string>

#include "core/format/page.hpp"
#include "core/training/count_accumulator.hpp"
#include "unit/training/training_helpers.hpp"

namespace connotation::testing_model {
namespace {

TEST(CountAccumulator, OmitsCountsThatSumToZero) {
  CountAccumulator accumulator(make_unigram_config());
  accumulator.add({"good good food", 1}, scoring_state);
  accumulator.add({"good food", 1, -1}, scoring_state);
  accumulator.add({"...", 1}, scoring_state);
  EXPECT_EQ(accumulator.totals().labels[1], (LabelTotals{0, 1}));
  EXPECT_EQ(read_reference_model(accumulator.counts().drain()),
            (ReferenceModel{{"good", {{1, 1}}}}));
}

std::string drain_to_pages(CountAccumulator& accumulator) {
  std::string bytes;
  write_pages(*accumulator.counts().drain(),
              [&](std::string_view page, std::uint64_t /*last_key*/) { bytes += page; });
  accumulator.take_totals().write(bytes);
  return bytes;
}

TEST(CountAccumulator, DeferringSubwordsDoesNotChangeCounts) {
  const std::array<std::string, 12> words{
      "not", "unbelievable", "unbearable", "é", "éléphants", ":-((",
      "👍",   "很好吃",       "جميلة",      "!", "but",       std::string(200, 'a') + "b"};
  for (const bool is_multi_label : {false, true}) {
    Settings settings;
    settings.multi_label = is_multi_label;
    const auto config = std::make_shared<ModelConfig>(settings);
    CountAccumulator expected(config);
    CountAccumulator actual(config);
    Random random(1);
    for (int i = 0; i < 300; ++i) {
      std::string text;
      for (std::int64_t word_count = random.draw_integer(0, 8); word_count > 0; --word_count) {
        text += words[random.draw_integer(0, 11)] + " w" +
                std::to_string(random.draw_integer(0, 2000)) + " ";
      }
      const TrainingUpdate update{text, static_cast<LabelId>(random.draw_integer(0, 3)),
                                  i % 5 == 0 ? -1 : 1};
      expected.add(update, scoring_state);
      actual.add_deferring_subwords(update, scoring_state);
      if (i == 100) {
        EXPECT_EQ(actual.counts().estimate_encoded_bytes(), expected.estimate_encoded_bytes());
      }
    }
    EXPECT_EQ(drain_to_pages(actual), drain_to_pages(expected));
  }
}

}  // namespace
}  // namespace connotation::testing_model
