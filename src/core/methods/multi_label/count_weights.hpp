// The one-vs-rest formulas that turn counts into a weight per feature and label, and a bias per
// label. docs/bayes.md states them, and hyperparameters.hpp has the constants.
#pragma once

#include <vector>

#include "core/format/column_layout.hpp"
#include "core/format/totals.hpp"
#include "core/methods/multi_label/hyperparameters.hpp"

namespace connotation {

class CountWeights {
 public:
  CountWeights() = default;
  explicit CountWeights(const Totals& totals);

  // `count` is the feature's count in `label`, and `total_count` that in all texts. The result is
  // 0 for an untrained label, and for most labels that lack the feature.
  [[nodiscard]] float get_weight(LabelId label, float count, float total_count) const {
    const LabelTerms& terms = labels_[label];
    return count > 0 || total_count * terms.share >= kMultiLabelParams.min_expected_count
               ? compute_weight(terms, count, total_count)
               : 0;
  }

  // Returns the logit of a text without features.
  [[nodiscard]] double get_bias(LabelId label) const { return labels_[label].bias; }

 private:
  struct LabelTerms {
    float share = 0;  // of all feature occurrences
    float positive_scale = 0;
    float negative_scale = 0;
    float bias = 0;
  };

  [[nodiscard]] float compute_weight(const LabelTerms& terms, float count, float total_count) const;

  std::vector<LabelTerms> labels_;
  float count_shrinkage_ = 0;
};

}  // namespace connotation
