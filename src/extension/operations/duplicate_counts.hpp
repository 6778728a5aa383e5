// Makes each row of a source table count once, if the model was trained or fitted on it before.
#pragma once

#include "core/training/example.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::operations {

// Subtracts those rows from the direct training, and from the counts that a fit keeps of untrained
// texts. `table_examples` must visit the rows that replace_table_counts() has just counted.
void subtract_duplicate_counts(const storage::ExclusiveModelLock& lock,
                               const ExampleSource& table_examples);

}  // namespace connotation::operations
