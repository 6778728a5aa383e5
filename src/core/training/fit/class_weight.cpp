#include "core/training/fit/class_weight.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "core/common/error.hpp"
#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"

namespace connotation {

ClassWeight parse_class_weight(std::string_view name) {
  const std::string normalized_name = normalize_name(name);
  if (normalized_name != "balanced" && normalized_name != "none") {
    throw Error(
        ErrorCode::invalid_argument, "unknown class_weight " + quote_value(name),
        R"(Pass "balanced" or "none". For other weights, return each row's weight as the third column of the query.)");
  }
  return normalized_name == "balanced" ? ClassWeight::balanced : ClassWeight::none;
}

std::vector<double> normalize_weights_by_label(FitPlan& plan, ClassWeight class_weight) {
  // Sums in fixed point, which do not depend on the order of the rows.
  constexpr double kFixedPointScale = 1 << 30;
  struct WeightSum {
    float max_weight = 0;
    std::int64_t scaled_sum = 0;
    std::int64_t count = 0;

    [[nodiscard]] double get_mean() const {
      return count > 0 ? static_cast<double>(scaled_sum) / static_cast<double>(count) /
                             kFixedPointScale * max_weight
                       : 1;
    }
  };
  std::vector<WeightSum> sums(plan.text_counts.size());
  for (const SampledExample& example : plan.sample) {
    sums[example.label].max_weight = std::max(sums[example.label].max_weight, example.weight);
  }
  for (const SampledExample& example : plan.sample) {
    WeightSum& sum = sums[example.label];
    sum.scaled_sum += std::llround(example.weight / sum.max_weight * kFixedPointScale);
    ++sum.count;
  }
  for (SampledExample& example : plan.sample) {
    example.weight = static_cast<float>(example.weight / sums[example.label].get_mean());
  }

  std::vector<double> shifts;
  for (const LabelId label : plan.labels) {
    shifts.push_back(class_weight == ClassWeight::balanced
                         ? -std::log(static_cast<double>(plan.text_counts[label]))
                         : std::log(sums[label].get_mean()));
  }
  // Labels outside the fit must not be favored or penalized.
  const double mean = std::accumulate(shifts.begin(), shifts.end(), 0.0) / std::ssize(shifts);
  for (double& shift : shifts) {
    shift -= mean;
  }
  return shifts;
}

}  // namespace connotation
