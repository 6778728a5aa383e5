// k-fold cross-validation.
#pragma once

#include <cstddef>
#include <functional>

#include "core/training/count_accumulator.hpp"
#include "core/training/fit/fitter.hpp"

namespace connotation {

// Throws unless `fold_count` is from 2 to 100.
void check_folds(int fold_count);

// Receives an example, a classifier, and its prediction for the example, which can be null.
using PredictionVisitor = std::function<void(const Example&, const Classifier&, const Prediction*)>;

// Calls `on_prediction` once per example, with a model trained on the other folds. If `fitted`,
// that model is also fitted to those folds. Throws if the counts of `examples` exceed
// `max_memory_bytes` or, if `fitted`, half of it. A fit gets the memory that they leave, and
// `auxiliary`.
void cross_validate(const ModelConfigPtr& config, const ExampleSource& examples, int fold_count,
                    bool fitted, const PredictionVisitor& on_prediction,
                    const ProgressCallback& progress, std::size_t max_memory_bytes,
                    const AuxiliaryData& auxiliary = {});

}  // namespace connotation
