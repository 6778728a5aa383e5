// Feature weights from the starter corpus, which a fit uses as a prior for low-support features.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/training/fit/auxiliary_model.hpp"

namespace connotation {

// Returns std::nullopt unless `labels` includes the positive and the negative label.
std::optional<AuxiliaryModel> make_starter_prior(const ModelConfigPtr& config,
                                                 std::span<const LabelId> labels,
                                                 std::size_t max_cache_bytes);

// Returns the multiplier of a feature's starter weights, given its `support` in the fitted model.
float get_starter_shrinkage(double support);

}  // namespace connotation
