// The parts of a fit's stored rows that both kinds of model have.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/format/entry_stream.hpp"
#include "core/model/feature_table.hpp"
#include "core/training/fit/vocabulary.hpp"

namespace connotation {

using KeyAndColumn = std::pair<std::uint64_t, std::uint32_t>;

std::vector<KeyAndColumn> sort_columns_by_key(const Vocabulary& vocabulary);

// Appends the counts of `key`, so that its fitted weights can fade when those are untrained.
void write_count_snapshot(const FeatureTable& feature_table, std::uint64_t key,
                          SparseRowWriter& writer);

// Moves the counts of examples that the model was never trained on to their fitted columns.
EntryStreamPtr convert_to_fitted_counts(EntryStreamPtr counts);

}  // namespace connotation
