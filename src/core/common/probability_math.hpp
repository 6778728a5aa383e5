// Arithmetic on probabilities.
#pragma once

#include <algorithm>
#include <cmath>

namespace connotation {

// Returns numerator / denominator, clamped so that no single word decides a prediction.
inline double compute_clamped_ratio(double numerator, double denominator) {
  return std::clamp(numerator / denominator, 0.01, 0.99);
}

inline double compute_probability(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

inline double compute_log_odds(double probability) {
  return std::log(probability / (1 - probability));
}

}  // namespace connotation
