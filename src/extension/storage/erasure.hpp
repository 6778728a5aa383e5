// Erases the text of features whose counts have all been untrained.
//
// Untraining appends negative counts, which can take long to be merged with the counts that they
// cancel. So before it commits, a transaction sums the rows of the features that it untrained, and
// redacts the entries of those that have no count left, in every segment. That rewrites only the
// pages concerned. Keys and counts do not change, so cached copies of a segment stay valid, and an
// older snapshot sees the older pages.
//
// A feature that has counts keeps its text in some segment: new counts are always written with
// their text, only the segments that were summed are redacted, and a merge of some of the segments
// keeps the text of counts that cancel.
//
// Erasure never waits. It needs two locks, and queues a request (erasure_queue.hpp) for the next
// commit if another transaction holds either:
//
//   - The model's erasure lock, from before the snapshot is taken until commit. Otherwise two
//     transactions could untrain the last two occurrences of a feature, and each see one left.
//   - A row lock on the header of each segment that it redacts. That excludes a merge, which would
//     copy the text, and would wait to delete the pages.
#pragma once

#include "core/format/feature_key_set.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::storage {

// Makes the transaction's commit finish the model's queued requests, and check the features that
// the caller adds to the result. Checking too many is harmless, so a rollback to a savepoint does
// not remove any.
FeatureKeySet& schedule_erasure(const ModelLock& lock);

bool has_scheduled_erasures();

// Must be the transaction's last use of its models: an older transaction snapshot could see two
// versions of a page that both this and another transaction have redacted.
void run_scheduled_erasures();

void clear_scheduled_erasures();

}  // namespace connotation::storage
