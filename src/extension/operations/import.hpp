// Stores an exported model.
#pragma once

#include <cstdint>
#include <string_view>

#include "extension/operations/open_model.hpp"

namespace connotation::operations {

enum class ImportMode : std::uint8_t {
  fill,     // the model must be empty or not exist
  replace,  // discards the model's counts and settings
  add,      // sums the counts
};

// `bytes` is the result of connotation_export or connotation_tally.
void import_model(const Model& model, std::string_view bytes, ImportMode mode);

}  // namespace connotation::operations
