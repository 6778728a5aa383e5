// A fit keeps the counts of the examples that the model was not trained on, in columns and
// parameters of its own.
#pragma once

#include "core/training/bulk_counter.hpp"
#include "core/training/fit/fitter.hpp"

namespace connotation {

// Returns those counts as ordinary ones.
BulkCounter extract_fitted_counts(const ModelConfigPtr& config, EntryStreamPtr fit_entries,
                                  const Totals& fit_totals);

// Returns the fit with ordinary counts, which may be negative, added to its own.
FittedWeights add_fitted_counts(const Settings& settings, EntryStreamPtr fit_entries,
                                const Totals& fit_totals, EntryStreamPtr delta_entries,
                                const Totals& delta_totals);

}  // namespace connotation
