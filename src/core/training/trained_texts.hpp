// Finds the texts that a model was trained on.
//
// A model stores no texts, so a text matches if all its counts are there. Each match consumes those
// counts, so a text that was trained once matches once. A short text can match by chance.
#pragma once

#include <string_view>

#include "core/classifier/classifier.hpp"
#include "core/training/count_accumulator.hpp"

namespace connotation {

class TrainedTextMatcher {
 public:
  // Loads all of `entries`, which must have no fitted weights.
  TrainedTextMatcher(const ModelConfigPtr& config, EntryStream& entries, Totals totals);

  bool try_match(std::string_view text, const LabelList& labels, ScoringState& state);

  // The counts of the texts that matched.
  [[nodiscard]] CountAccumulator& matches() { return matches_; }

  // Whether the matches have all the counts of some feature, which chance matches rarely do.
  [[nodiscard]] bool has_exhausted_feature() const { return has_exhausted_feature_; }

 private:
  Classifier remainder_;  // its totals still include the matches
  CountAccumulator matches_;
  bool has_exhausted_feature_ = false;
};

}  // namespace connotation
