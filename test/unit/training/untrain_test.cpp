#include <gtest/gtest.h>

#include "core/training/count_accumulator.hpp"
#include "core/training/untrain.hpp"
#include "unit/training/training_helpers.hpp"

namespace connotation::testing_model {
namespace {

Classifier make_single_word_classifier(bool pruned, bool has_unpruned_counts = true) {
  Totals totals(4);
  totals.labels[0] = {1, 1};
  totals.pruned = pruned;
  totals.has_unpruned_counts = has_unpruned_counts;
  return {make_unigram_config(), *make_entry_stream({{"good", {{0, 1}}}}), totals};
}

TEST(MakeUntrainUpdate, FailsIfAnyCountIsMissing) {
  Classifier classifier = make_single_word_classifier(false);
  EXPECT_TRUE(make_untrain_update(classifier, "good", 0, scoring_state));
  EXPECT_FALSE(make_untrain_update(classifier, "good", 1, scoring_state));
  EXPECT_FALSE(make_untrain_update(classifier, "good good", 0, scoring_state));
  EXPECT_FALSE(make_untrain_update(classifier, "good food", 0, scoring_state));
}

TEST(MakeUntrainUpdate, SkipsPrunedCounts) {
  Classifier classifier = make_single_word_classifier(true);
  CountAccumulator accumulator(make_unigram_config());
  accumulator.add(make_untrain_update(classifier, "good food good", 0, scoring_state).value(),
                  scoring_state);
  EXPECT_EQ(accumulator.totals().labels[0], (LabelTotals{-1, -1}));
  EXPECT_EQ(read_reference_model(accumulator.counts().drain()),
            (ReferenceModel{{"good", {{0, -1}}}}));
}

TEST(MakeUntrainUpdate, FailsIfPruningCannotExplainMissingCount) {
  Classifier classifier = make_single_word_classifier(true, false);
  EXPECT_TRUE(make_untrain_update(classifier, "good food", 0, scoring_state));
  EXPECT_FALSE(make_untrain_update(classifier, "good good", 0, scoring_state));
  EXPECT_FALSE(make_untrain_update(classifier, "food", 0, scoring_state));
}

}  // namespace
}  // namespace connotation::testing_model
