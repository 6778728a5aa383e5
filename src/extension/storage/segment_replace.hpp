// Changes that delete segments without merging their contents.
//
// A plain DELETE could race with a merge and leave the old counts in the merged segment. So these
// functions need a lock that excludes the race, and throw SQLSTATE 40001 if the transaction
// snapshot does not see exactly the current segments.
#pragma once

#include <functional>
#include <vector>

#include "core/training/fit/fitter.hpp"
#include "extension/storage/model_lock.hpp"
#include "extension/storage/segment_id.hpp"

namespace connotation::storage {

// Keeps the fitted columns if `fitted` is true, and otherwise the others.
EntryStreamPtr select_columns(EntryStreamPtr entries, bool fitted);

// Flushes the transaction's pending updates, and returns the ids of all the model's segments.
std::vector<SegmentId> flush_and_list_segments(const ExclusiveModelLock& lock);

// Neither reads the segments, so both also work on a corrupt model.
void delete_segments(const MaintenanceLock& lock, const std::vector<SegmentId>& ids);
void delete_all_segments(const ExclusiveModelLock& lock);

// Writes a count segment and, if `totals` is fitted, a segment of fitted weights. `make_entries`
// returns a new stream on each call.
void write_model(const ExclusiveModelLock& lock, const Settings& settings, const Totals& totals,
                 const std::function<EntryStreamPtr()>& make_entries);

void delete_fitted_weights(const MaintenanceLock& lock);
void replace_fitted_weights(const MaintenanceLock& lock, const FittedWeights& fitted);

// Removes the fitted weights of features whose counts have all been untrained.
void trim_fitted_weights(const MaintenanceLock& lock);

}  // namespace connotation::storage
