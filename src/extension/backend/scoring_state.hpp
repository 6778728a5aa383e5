// The backend's ScoringState.
#pragma once

#include "core/methods/scoring_state.hpp"

namespace connotation::backend {

// Never destroyed, because a backend can exit in the middle of a call.
inline ScoringState& get_scoring_state() {
  static ScoringState& state = *new ScoringState;
  return state;
}

// Registers a callback that frees the buffers at the end of a transaction that processed a large
// text, so that an idle connection does not retain them.
void register_scoring_state_callback();

}  // namespace connotation::backend
