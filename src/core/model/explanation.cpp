#include "core/model/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "core/common/interrupt.hpp"

namespace connotation {

void Explanation::add(std::string_view token, std::string_view type, LabelId label, double weight) {
  check_interrupt();
  weights_[{std::string(token), type, label}] += weight;
}

std::vector<Explanation::Contribution> Explanation::sort_by_magnitude() const {
  std::vector<Contribution> contributions;
  contributions.reserve(weights_.size());
  for (const auto& [key, weight] : weights_) {
    const auto& [token, type, label] = key;
    contributions.push_back({token, type, label, weight});
  }
  // With two labels, a feature's weights differ only in sign. The positive one sorts first.
  const auto get_sort_key = [](const Contribution& contribution) {
    return std::pair(static_cast<float>(std::abs(contribution.weight)), contribution.weight > 0);
  };
  std::size_t comparison_count = 0;
  std::stable_sort(contributions.begin(), contributions.end(),
                   [&](const Contribution& a, const Contribution& b) {
                     check_interrupt_at(comparison_count++);
                     return get_sort_key(a) > get_sort_key(b);
                   });
  return contributions;
}

}  // namespace connotation
