// Converts the stored rows and totals of a multi-label model to weights, biases and thresholds.
//
// A fitted weight replaces the weight from the counts of the fit, which the row has a snapshot of:
//
//   weight = from_counts(counts) + retention * (fitted - from_counts(snapshot))
//
// So a fit stores only its nonzero weights, and later training has its full effect.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/format/sparse_row.hpp"
#include "core/format/totals.hpp"
#include "core/methods/multi_label/count_weights.hpp"

namespace connotation {

class RowDecoder {
 public:
  void update(const Totals& totals);

  struct RowStats {
    float count = 0;                      // in all texts
    std::optional<float> retention = {};  // of its fitted weights, if the feature is in the fit
  };

  // Adds `multiplier` times the weights of `row` to `weights`, which is indexed by LabelId. If
  // `is_common`, a low count is treated as noise.
  RowStats add_weights(SparseRow row, float multiplier, bool is_common, std::span<float> weights);

  // A label's bias is the first plus a retention times the second. Both are indexed by LabelId. For
  // an untrained label, the first is -infinity.
  [[nodiscard]] std::span<const float> count_biases() const { return count_biases_; }
  [[nodiscard]] std::span<const float> fitted_biases() const { return fitted_biases_; }

  // As Scorer::get_fitted_thresholds().
  [[nodiscard]] std::span<const double> thresholds() const { return thresholds_; }

  // As in MultiLabelFitParameters, before any fading.
  [[nodiscard]] float competition() const { return competition_; }

  // The multiplier, from 0 to 1, of the fitted values that belong to no feature's counts.
  [[nodiscard]] float parameter_retention() const { return parameter_retention_; }

 private:
  // The counts of one feature. Clearing takes time in proportion to the nonzero ones.
  struct Counts {
    std::vector<float> by_label;
    std::vector<LabelId> nonzero_labels;
    float total = 0;

    void clear();
    void add(LabelId label, std::int64_t count);
  };

  // Adds the weights from `counts`, times one factor for the labels in the fit and another for the
  // rest.
  void add_count_weights(const Counts& counts, float fitted_factor, float unfitted_factor,
                         std::span<float> weights) const;
  [[nodiscard]] float compute_retention() const;
  [[nodiscard]] bool equals_snapshot() const;

  CountWeights count_weights_;
  std::vector<LabelId> fitted_labels_;    // trained, and in the fit
  std::vector<LabelId> unfitted_labels_;  // trained, and not in the fit
  std::vector<float> count_biases_;
  std::vector<float> fitted_biases_;
  std::vector<double> thresholds_;
  float rare_factor_ = 1;
  float competition_ = 0;
  float parameter_retention_ = 1;

  // Of the current row.
  Counts counts_;
  Counts snapshot_;
};

}  // namespace connotation
