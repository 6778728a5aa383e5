// Chooses each label's threshold from the calibrated logits of held-out texts.
//
// For calibrated probabilities, the threshold that maximizes an F1 is half of that F1 (Lipton et
// al., 2014). So micro-F1 calls for one threshold, and macro-F1 for one per label. Each label gets
// their weighted mean, which maximizes a weighted sum of the two measures and has far less variance
// than a search on the label's own texts.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/format/column_layout.hpp"

namespace connotation {

class ThresholdChooser {
 public:
  explicit ThresholdChooser(std::size_t label_count) : histograms_(label_count) {}

  void add(LabelId label, double logit, bool is_positive, double weight);

  // Returns probabilities, by LabelId. They are 0.5 if no positive pair was added.
  [[nodiscard]] std::vector<double> choose_thresholds(std::span<const LabelId> labels) const;

  // Returns std::nullopt if no positive pair was added.
  [[nodiscard]] std::optional<double> compute_micro_f1(std::span<const double> thresholds) const;

 private:
  static constexpr std::size_t kBinCount = 100;

  // Weights by probability.
  struct Histogram {
    std::array<double, kBinCount> positives{};
    std::array<double, kBinCount> negatives{};
  };

  // F1 is the first divided by the second.
  struct F1Terms {
    double numerator = 0;    // twice the true positives
    double denominator = 0;  // the predicted plus the actual positives
  };

  static F1Terms compute_f1_terms(const Histogram& histogram, double threshold);

  std::vector<Histogram> histograms_;
  Histogram total_;
  bool has_positive_ = false;
};

}  // namespace connotation
