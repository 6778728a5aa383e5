// Counts a model's source tables again. The model's other training is kept.
#pragma once

#include <cstdint>

#include "extension/operations/open_model.hpp"
#include "extension/operations/trigger_checks.hpp"

namespace connotation::triggers {

using operations::ModelNames;

// For a trigger that was just installed or repaired: `new_trigger`, if valid, has contributed no
// counts yet. The models must exist. Returns the number of texts that their tables have.
std::int64_t recount_models(const ModelNames& model_names, Oid new_trigger);

// Also fits the model again if it was fitted. Throws unless it is auto-trained.
std::int64_t refresh_model(const operations::Model& model);

}  // namespace connotation::triggers
