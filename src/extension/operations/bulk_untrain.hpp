// Untrains many texts at once, by appending a segment of negative counts.
#pragma once

#include "core/training/bulk_counter.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::operations {

EntryStreamPtr negate_entries(EntryStreamPtr entries);
Totals negate_totals(Totals totals);
bool has_negative_count(EntryStream& entries);

// Subtracts `counter`, which has the counts of a source table's rows, from the model. Returns
// false, having changed nothing, if a count would become negative under the active snapshot. The
// caller must keep other transactions from untraining the same texts.
bool try_subtract_counts(const storage::ModelLock& lock, BulkCounter& counter);

}  // namespace connotation::operations
