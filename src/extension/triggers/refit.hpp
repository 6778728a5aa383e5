// Fits a model again, to the rows of its source tables and with the options of its last fit.
#pragma once

#include <span>

#include "extension/operations/open_model.hpp"
#include "extension/triggers/table_counts.hpp"

namespace connotation::triggers {

// Keeps the old weights, with a notice, if the tables lack something that the last fit had.
void refit_model(const operations::Model& model, std::span<const SourceTable> sources,
                 const Totals& fit_totals);

}  // namespace connotation::triggers
