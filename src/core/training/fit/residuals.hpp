// A fit is stored as its ensemble minus the naive Bayes weights, so that later training still has
// its full effect.
#pragma once

#include <span>
#include <vector>

#include "core/format/entry_stream.hpp"
#include "core/model/feature_table.hpp"
#include "core/training/fit/ensemble.hpp"

namespace connotation {

// Returns the residual of the prior of each of `labels`, which are those of the fit.
std::vector<double> compute_residual_biases(Ensemble& ensemble, const Coefficients& coefficients,
                                            std::span<const LabelId> labels);

// Returns the residual weights of the SVM's vocabulary, each with its counts in `feature_table`.
// The arguments must outlive the stream.
EntryStreamPtr make_residual_entries(Ensemble& ensemble, const Coefficients& coefficients,
                                     std::span<const LabelId> labels,
                                     const FeatureTable& feature_table);

}  // namespace connotation
