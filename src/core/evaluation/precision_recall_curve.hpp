// The precision and recall of one label, at fixed thresholds on its probability.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/evaluation/metrics.hpp"

namespace connotation {

class PrecisionRecallCurve {
 public:
  // A precision over fewer texts is mostly noise, and the maximum over many such points overstates
  // what a threshold achieves on new texts.
  static constexpr std::int64_t kMinTextsForPrecision = 50;

  struct Point {
    double threshold;
    std::int64_t texts;           // that reach the threshold
    std::int64_t correct;         // of those, the texts that have the label
    OptionalRatio precision;      // std::nullopt below kMinTextsForPrecision
    OptionalRatio min_precision;  // the one-sided 95% Wilson lower bound
    OptionalRatio recall;
  };

  // A text without a probability reaches no threshold.
  void add(std::optional<double> probability, bool has_label);

  [[nodiscard]] std::vector<Point> list_points() const;

 private:
  static constexpr std::array kThresholds{0.0,  0.01, 0.02, 0.05, 0.1,  0.15, 0.2,   0.25, 0.3,
                                          0.35, 0.4,  0.45, 0.5,  0.55, 0.6,  0.65,  0.7,  0.75,
                                          0.8,  0.85, 0.9,  0.95, 0.98, 0.99, 0.995, 0.999};

  std::array<std::int64_t, kThresholds.size()> predicted_counts_{};
  std::array<std::int64_t, kThresholds.size()> correct_counts_{};
  std::int64_t actual_count_ = 0;
};

}  // namespace connotation
