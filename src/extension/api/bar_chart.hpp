// Bar charts for psql. They are ASCII, so every client encoding can show them.
#pragma once

#include <cmath>
#include <optional>
#include <string>

namespace connotation::api {

inline std::string format_bar(double fraction, char symbol) {
  constexpr double kMaxWidth = 20;
  std::string bar(std::lround(kMaxWidth * fraction), symbol);
  return bar;
}

inline std::string format_weight_bar(double weight, double max_weight) {
  return format_bar(max_weight != 0 ? std::abs(weight / max_weight) : 0, weight < 0 ? '-' : '+');
}

inline std::string format_ratio_bar(std::optional<double> ratio) {
  return format_bar(ratio.value_or(0), '#');
}

}  // namespace connotation::api
