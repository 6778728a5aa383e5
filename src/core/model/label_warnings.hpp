// Heuristics that find probable mistakes in a list of labels, which is often built by a query over
// unclean data. Any such list may also be intended, so the results are only warnings.
#pragma once

#include <string>
#include <vector>

#include "core/model/label_set.hpp"

namespace connotation {

struct LabelWarning {
  std::string message;
  std::string hint;
};

// Returns a bounded number of warnings about the labels from `first_new_label` on.
std::vector<LabelWarning> find_label_warnings(const LabelSet& labels, LabelId first_new_label = 0);

}  // namespace connotation
