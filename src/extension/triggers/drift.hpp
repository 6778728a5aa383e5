// Compares the totals that models have from their source tables with the rows of those tables.
//
// These functions scan and tokenize the tables, but lock no model, so they also run on a standby.
// They find nothing unless the current user may read every row.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "extension/operations/trigger_checks.hpp"
#include "extension/triggers/trigger_data.hpp"

namespace connotation::triggers {

// Returns a model of `trigger` whose number of texts or tokens under some label is not that of the
// rows. Skips the models that the current transaction has yet to flush.
std::optional<std::string> find_drifted_model(const InstalledTrigger& trigger);

// Returns, by model, the number of texts that it has from its tables, minus the number that the
// active snapshot sees in them. Counts from 0.1.0 are taken to be from the tables.
std::map<std::string, std::int64_t> count_missing_rows(const operations::ModelNames& model_names);

}  // namespace connotation::triggers
