// Reduces a model's storage.
#pragma once

#include <cstdint>

#include "extension/operations/open_model.hpp"

namespace connotation::operations {

// Deletes the features whose total count is below `min_count`, and returns their number.
std::int64_t prune_model(const Model& model, std::int64_t min_count);

// Merges the model's count segments into one.
void compact_model(const Model& model);

}  // namespace connotation::operations
