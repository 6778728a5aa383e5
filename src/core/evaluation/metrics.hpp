// Streaming classification metrics. Memory use does not depend on the number of texts.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/model/label_list.hpp"

namespace connotation {

// std::nullopt if the denominator is 0.
using OptionalRatio = std::optional<double>;

OptionalRatio compute_ratio(double numerator, std::int64_t denominator);

// Compares the actual and the predicted labels of texts. A single-label model predicts at most one.
class ClassificationMetrics {
 public:
  struct LabelCounts {
    std::int64_t actual = 0;
    std::int64_t predicted = 0;
    std::int64_t correct = 0;

    [[nodiscard]] bool empty() const { return actual + predicted == 0; }

    // As in scikit-learn, these are zero where they are undefined.
    [[nodiscard]] double precision() const;
    [[nodiscard]] double recall() const;
    [[nodiscard]] double f1() const;
  };

  void add(const LabelList& actual, const LabelList& predicted);

  [[nodiscard]] std::int64_t texts() const { return text_count_; }

  // Indexed by LabelId, up to the last label that occurs.
  [[nodiscard]] const std::vector<LabelCounts>& labels() const { return labels_; }

  // The fraction of texts whose predicted labels are exactly their actual ones.
  [[nodiscard]] OptionalRatio accuracy() const;

  // The fraction of texts that have a predicted label.
  [[nodiscard]] OptionalRatio coverage() const;

  [[nodiscard]] OptionalRatio micro_precision() const;
  [[nodiscard]] OptionalRatio micro_f1() const;

  // The mean over the labels that are actual or predicted for any text.
  [[nodiscard]] OptionalRatio macro_f1() const;

 private:
  LabelCounts& get_label_counts(LabelId label);
  [[nodiscard]] LabelCounts sum_label_counts() const;

  std::vector<LabelCounts> labels_;
  std::int64_t text_count_ = 0;
  std::int64_t exact_match_count_ = 0;
  std::int64_t covered_text_count_ = 0;
};

// Expected calibration error (ECE), over ten equal-width bins of the probability.
class CalibrationError {
 public:
  void add(double probability, bool is_correct);
  [[nodiscard]] OptionalRatio get() const;

 private:
  std::array<double, 10> overconfidence_{};  // per bin, the sum of (probability - is_correct)
  std::int64_t prediction_count_ = 0;
};

}  // namespace connotation
