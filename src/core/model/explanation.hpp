// The decomposition of a text's scores into per-feature contributions.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/format/column_layout.hpp"
#include "core/model/label_set.hpp"

namespace connotation {

class Explanation {
 public:
  struct Contribution {
    std::string token;
    std::string_view type;
    LabelId label;
    double weight;
  };

  // Contributions with equal `token`, `type` and `label` are summed. `type` must have static
  // storage duration.
  void add(std::string_view token, std::string_view type, LabelId label, double weight);
  void add_prior(LabelId label, double weight) { add({}, kPrior, label, weight); }

  [[nodiscard]] std::vector<Contribution> sort_by_magnitude() const;

  static constexpr std::string_view kPrior = "prior";
  static constexpr std::string_view kReversed = "reversed";

 private:
  std::map<std::tuple<std::string, std::string_view, LabelId>, double> weights_;
};

}  // namespace connotation
