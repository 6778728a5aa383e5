// The write path for single texts.
//
// An update is staged as a pending row. Once enough text is staged, the rows are flushed into a
// temporary segment. Before commit, the remaining rows and the temporary segments are merged into
// one permanent segment, so the counts are written to the WAL once.
#pragma once

#include "core/training/example.hpp"
#include "extension/storage/count_origin.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::storage {

void stage_update(const ModelLock& lock, const TrainingUpdate& update, CountOrigin origin);

// Moves the model's pending rows into a temporary segment.
void flush_pending_updates(const ModelLock& lock);

// Registers the callback that flushes every model and runs the scheduled erasures before COMMIT and
// PREPARE TRANSACTION.
void register_flush_callback();

}  // namespace connotation::storage
