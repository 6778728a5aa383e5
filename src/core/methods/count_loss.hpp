// A fit fades out as the counts that it came from are untrained or relabelled.
#pragma once

#include <algorithm>
#include <cmath>

namespace connotation {

// A feature's fitted weights are gone when this fraction of its counts is. Stored fits do not
// depend on the value.
inline constexpr double kMaxLostCountFraction = 1.0 / 4;

// Sums, over the labels, how far the current counts have fallen below those of the fit.
class CountLoss {
 public:
  void add_label(double snapshot, double current) {
    total_ += snapshot;
    lost_ += std::max(snapshot - std::max(current, 0.0), 0.0);
  }

  // Returns the multiplier of the fitted values. The square root makes the first losses count
  // most: a mislabelled text is a support vector, with far more than its share of each weight.
  [[nodiscard]] double get_retention(double max_lost_fraction) const {
    return lost_ > 0 ? 1 - std::sqrt(lost_ / std::max(total_ * max_lost_fraction, lost_)) : 1;
  }

 private:
  double total_ = 0;
  double lost_ = 0;
};

}  // namespace connotation
