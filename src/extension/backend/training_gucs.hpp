// The configuration parameters of training. No result depends on them.
#pragma once

#include <cstddef>

namespace connotation::backend {

// connotation.train_memory
std::size_t get_train_memory_bytes();

// connotation.merge_fan_in
std::size_t get_merge_fan_in();

void define_training_gucs();

}  // namespace connotation::backend
