// An in-memory model, which maps a text to a Prediction.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "core/format/entry_stream.hpp"
#include "core/format/totals.hpp"
#include "core/methods/scorer.hpp"
#include "core/methods/scoring_state.hpp"
#include "core/model/explanation.hpp"
#include "core/model/feature_table.hpp"
#include "core/model/prediction.hpp"

namespace connotation {

class Classifier {
 public:
  // Creates an empty model.
  explicit Classifier(ModelConfigPtr config);

  // Loads all of `entries`. `feature_count_hint` presizes the feature table.
  Classifier(ModelConfigPtr config, EntryStream& entries, Totals totals,
             std::size_t feature_count_hint = 0);

  [[nodiscard]] const ModelConfig& config() const { return *config_; }
  [[nodiscard]] const ModelConfigPtr& shared_config() const { return config_; }
  [[nodiscard]] const std::optional<PolarLabels>& poles() const { return poles_; }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] FeatureTable& feature_table() { return feature_table_; }
  [[nodiscard]] const FeatureTable& feature_table() const { return feature_table_; }
  [[nodiscard]] Scorer& scorer() { return *scorer_; }
  [[nodiscard]] std::size_t get_memory_bytes() const;

  void set_totals(Totals totals);
  // Also discards the scorer's caches.
  void set_feature_table(FeatureTable feature_table);

  // Updating a feature leaves its old row in the table's pool. This compacts the pool once there
  // are enough dead rows to amortize a pass over the table. RowIds then change.
  void reclaim_dead_rows();

  // Whether at least two labels are trained, or one in a multi-label model.
  [[nodiscard]] bool ready() const { return ready_; }

  // Returns null if the model is not ready() or `text` has no known word. The result is valid until
  // the next call.
  const Prediction* predict(std::string_view text, ScoringState& state,
                            Explanation* explanation = nullptr);

  // Returns the probability that `label` needs in a multi-label model.
  [[nodiscard]] double get_threshold(LabelId label) const;

  // Returns the answer for `prediction`, most probable first: at most one label unless the model is
  // multi-label. `threshold` replaces all of the model's thresholds.
  [[nodiscard]] std::vector<LabelId> select_labels(const Prediction& prediction,
                                                   std::optional<double> threshold = {}) const;

  // Returns the first of select_labels().
  [[nodiscard]] std::optional<LabelId> select_label(const Prediction& prediction,
                                                    std::optional<double> threshold = {}) const;

 private:
  ModelConfigPtr config_;
  std::optional<PolarLabels> poles_ = config_->labels().find_poles();
  std::unique_ptr<Scorer> scorer_;
  FeatureTable feature_table_;
  std::size_t live_row_count_ = 0;  // as of the table's creation or last compaction
  Totals totals_;
  std::vector<LabelId> untrained_labels_;
  std::vector<double> min_scores_;  // compute_min_score() of each threshold; only if multi-label
  bool ready_ = false;
  Prediction prediction_;
};

}  // namespace connotation
