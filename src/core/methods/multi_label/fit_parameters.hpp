// The decoded form of Totals::fit_parameters in a multi-label model. This is part of the storage
// format.
#pragma once

#include <vector>

#include "core/format/totals.hpp"

namespace connotation {

// The unit of ColumnBlock::fitted_weight and ColumnBlock::self_trained_weight in a multi-label
// model. It is coarse, so that most weights round to 0 and are not stored.
inline constexpr float kMultiLabelWeightUnit = 0.25F;

// Stored as the negated scoring version, `rare_factor`, `competition`, and then the fields of
// `all_texts` and of each of `labels`.
struct MultiLabelFitParameters {
  struct LabelParameters {
    double bias = 0;           // added to the bias from the counts
    double threshold = 0;      // a probability; 0 for a label that is not in the fit
    double texts = 0;          // number of texts that were fitted but never trained
    double tokens = 0;         // the sum of their feature counts
    double text_snapshot = 0;  // trained texts plus `texts`, at the time of the fit

    [[nodiscard]] bool is_fitted() const { return threshold > 0; }
  };

  double rare_factor = 1;  // multiplies the weights of features with a total count of 1
  double competition = 0;  // this times a text's highest logit is subtracted from all its logits
  LabelParameters all_texts = {};
  std::vector<LabelParameters> labels = {};

  // Returns the defaults for an unfitted model. There is one element of `labels` per label.
  static MultiLabelFitParameters from_totals(const Totals& totals);
  [[nodiscard]] std::vector<double> serialize() const;
};

}  // namespace connotation
