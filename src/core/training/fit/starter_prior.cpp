#include "core/training/fit/starter_prior.hpp"

#include <algorithm>

#include "core/training/starter_corpus.hpp"

namespace connotation {
namespace {

// The support at which the prior is halved.
constexpr double kHalfShrinkageSupport = 20;

}  // namespace

std::optional<AuxiliaryModel> make_starter_prior(const ModelConfigPtr& config,
                                                 std::span<const LabelId> labels,
                                                 std::size_t max_cache_bytes) {
  const auto has_label = [&](std::optional<LabelId> label) {
    return std::find(labels.begin(), labels.end(), label) != labels.end();
  };
  if (!has_label(config->labels().positive()) || !has_label(config->labels().negative())) {
    return std::nullopt;
  }
  CountAccumulator accumulator = count_starter_corpus(config);
  return AuxiliaryModel(config, *accumulator.counts().drain(), accumulator.totals(),
                        max_cache_bytes);
}

float get_starter_shrinkage(double support) {
  return static_cast<float>(kHalfShrinkageSupport / (kHalfShrinkageSupport + support));
}

}  // namespace connotation
