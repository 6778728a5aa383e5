// Trains on many texts at once, writing one segment.
#pragma once

#include <cstdint>

#include "extension/operations/example_query.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::operations {

// Runs `query` under the active snapshot, and returns the number of texts trained.
std::int64_t train_from_query(const storage::ModelLock& lock, const ExampleQuery& query);

// Returns the number of texts trained, which is 0 if the model already has the starter corpus.
std::int64_t load_starter_corpus(const storage::MaintenanceLock& lock);

}  // namespace connotation::operations
