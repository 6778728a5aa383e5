// Chooses the unlabelled texts of a fit, by their hashes and never by their order.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "core/training/fit/fit_plan.hpp"

namespace connotation {

using TextVisitor = std::function<void(std::string_view text)>;
using TextSource = std::function<void(const TextVisitor&)>;

// Calls `texts` once, and returns a bounded sample of the distinct texts that have words and are
// not examples of `plan`. Long texts are truncated. Self-training on the sample, with embeddings of
// `dimension_count` dimensions, takes about `max_bytes` at most.
std::vector<std::string> sample_unlabelled_texts(const TextSource& texts, const ModelConfig& config,
                                                 const FitPlan& plan, std::size_t dimension_count,
                                                 std::size_t max_bytes);

}  // namespace connotation
