// Goes back to the fit of an earlier export.
#pragma once

#include <string_view>

#include "extension/operations/open_model.hpp"

namespace connotation::operations {

// Replaces the model's fitted weights with those in `bytes`, a result of connotation_export, or
// deletes them if it has none. The counts do not change, so the model may be auto-trained.
void import_fitted_weights(const Model& model, std::string_view bytes);

}  // namespace connotation::operations
