// Renames a model, and the triggers' references to it.
#pragma once

#include "extension/operations/open_model.hpp"

namespace connotation::triggers {

void rename_model_with_triggers(const operations::Model& source, const operations::Model& target);

}  // namespace connotation::triggers
