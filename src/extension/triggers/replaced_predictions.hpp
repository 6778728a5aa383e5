// Hashes of the predictions that auto-label triggers have recently replaced. A row's values cannot
// show that a label was once a prediction for another text.
//
// They are in shared memory, because a pooled client changes backend between transactions. They are
// lost at a restart, and not kept where shared memory is unusable.
#pragma once

#include <cstdint>

namespace connotation::triggers {

// Evicts an earlier hash that has the same low bits.
void record_replaced_prediction(std::uint64_t hash);

bool is_replaced_prediction(std::uint64_t hash);

}  // namespace connotation::triggers
