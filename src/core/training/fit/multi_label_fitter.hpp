// Fits the weights of a multi-label model. multi_label_fitter.cpp has an overview.
#pragma once

#include <cstddef>

#include "core/training/fit/fitter.hpp"

namespace connotation {

// The part of fit_weights() for multi-label models.
FittedWeights fit_multi_label_weights(Classifier& classifier, const ExampleSource& examples,
                                      const ProgressCallback& progress,
                                      std::size_t max_memory_bytes, const AuxiliaryData& auxiliary,
                                      ClassWeight class_weight);

}  // namespace connotation
