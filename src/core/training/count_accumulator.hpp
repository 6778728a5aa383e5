// Converts training updates to counts.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "core/common/assert.hpp"
#include "core/format/totals.hpp"
#include "core/methods/scoring_state.hpp"
#include "core/training/count_table.hpp"
#include "core/training/example.hpp"

namespace connotation {

// The sum of a sequence of TrainingUpdates.
class CountAccumulator {
 public:
  explicit CountAccumulator(ModelConfigPtr config);

  struct AddResult {
    std::span<const Feature> features;  // valid until the next add(), or the next use of `state`
    CountTable::CountDelta delta;       // added to each of `features`, for each counted label
  };

  // A text without a word adds nothing.
  AddResult add(const TrainingUpdate& update, ScoringState& state);

  // The same, for a caller that already has the `tokens` of `update.text`.
  AddResult add(const TrainingUpdate& update, const TokenizedText& tokens, ScoringState& state);

  // Like add(), but faster for many texts, because each distinct word is split into subwords only
  // once. That is deferred until counts() or take_totals(), and totals() must not be called before.
  void add_deferring_subwords(const TrainingUpdate& update, ScoringState& state);

  [[nodiscard]] const ModelConfig& config() const { return *config_; }
  [[nodiscard]] const Totals& totals() const {
    CONNOTATION_ASSERT(deferred_unigrams_.empty());
    return totals_;
  }
  [[nodiscard]] CountTable& counts() {
    add_deferred_unigrams();
    return counts_;
  }

  // These include an estimate for the deferred subwords.
  [[nodiscard]] std::size_t get_memory_bytes() const;
  [[nodiscard]] std::size_t estimate_encoded_bytes() const;

  // Returns the totals and resets them to zero, as CountTable::drain() does the counts.
  Totals take_totals();

 private:
  // Updates the totals for `feature_count` features, and calls add_features(label, delta) for each
  // counted label. Returns that delta.
  template <typename AddFeatures>
  CountTable::CountDelta add_text(const TrainingUpdate& update, const TokenizedText& tokens,
                                  std::size_t feature_count, AddFeatures add_features);

  void add_deferred_unigrams();

  ModelConfigPtr config_;
  CountTable counts_;
  CountTable deferred_unigrams_;  // not yet in `counts_`
  Totals totals_;
  std::vector<Feature> unskipped_features_;
};

}  // namespace connotation
