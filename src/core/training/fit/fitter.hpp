// Fits the discriminative weights of a bayes model. fitter.cpp has an overview.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "core/classifier/classifier.hpp"
#include "core/embeddings/embedding_set.hpp"
#include "core/format/sorted_run.hpp"
#include "core/training/example.hpp"
#include "core/training/fit/class_weight.hpp"
#include "core/training/fit/memory_budget.hpp"
#include "core/training/fit/unlabelled_sample.hpp"

namespace connotation {

// Receives the current step as a short lowercase phrase. A step may be reported more than once.
using ProgressCallback = std::function<void(const std::string&)>;

// What a fit can learn from besides its examples.
struct AuxiliaryData {
  const EmbeddingSet* embedding_set = nullptr;
  std::string embedding_set_name = {};  // not empty if there is a set
  TextSource unlabelled_texts = {};     // called at most once
};

struct FittedWeights {
  SortedRun weights;               // only columns for which is_fitted_column() is true
  std::vector<double> parameters;  // for Totals::fit_parameters; never empty
  std::string embedding_set_name;  // for Totals::embedding_set_name
  FitSummary summary = {};

  // Sets the members of `totals` that describe the fit.
  void copy_to(Totals& totals) const {
    totals.fit_parameters = parameters;
    totals.embedding_set_name = embedding_set_name;
    totals.fit_summary = summary;
  }
};

// `classifier` holds the counts that the result will be added to, which need not come from
// `examples`. It must be fully loaded and unfitted, and have counts for every label in `examples`.
// On return it also has the counts of the examples that it lacked. Throws unless the examples that
// have words cover at least two labels, or one in a multi-label model. `max_memory_bytes` excludes
// the counts and the embedding set.
FittedWeights fit_weights(Classifier& classifier, const ExampleSource& examples,
                          const ProgressCallback& progress,
                          std::size_t max_memory_bytes = kDefaultFitMemoryBytes,
                          const AuxiliaryData& auxiliary = {},
                          ClassWeight class_weight = ClassWeight::none);

}  // namespace connotation
