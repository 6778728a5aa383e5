// The scorer of multi-label bayes models.
#pragma once

#include <memory>

#include "core/methods/scorer.hpp"

namespace connotation {

// Each score is the log-odds of one label against the rest. One trained label is enough.
std::unique_ptr<Scorer> make_multi_label_scorer(const LabelSet& labels);

}  // namespace connotation
