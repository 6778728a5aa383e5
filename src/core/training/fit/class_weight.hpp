// Class weights and row weights.
//
// Both change how common the labels are, which for calibrated scores is a shift of each label's
// bias. So a fit calibrates at the examples' own frequencies, where a rare label's few examples are
// not magnified, and shifts the biases afterwards.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/training/fit/fit_plan.hpp"

namespace connotation {

enum class ClassWeight : std::uint8_t {
  none,
  balanced,  // treats the labels as equally common
};

// Ignores case and surrounding whitespace. Throws if `name` is unknown.
ClassWeight parse_class_weight(std::string_view name);

// For a single-label model. Scales the weights of `plan.sample` to a mean of 1 in each label, and
// returns the bias shift that replaces that scale, for each of `plan.labels`.
std::vector<double> normalize_weights_by_label(FitPlan& plan, ClassWeight class_weight);

}  // namespace connotation
