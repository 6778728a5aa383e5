// The buffers for processing one text, reused from text to text as in fastText's Model::State.
#pragma once

#include "core/common/pod_buffer.hpp"
#include "core/features/feature_buffer.hpp"
#include "core/model/row_pool.hpp"
#include "core/preprocess/preprocess.hpp"
#include "core/text/token_buffer.hpp"

namespace connotation {

// A function that takes a ScoringState may overwrite any of its buffers, which invalidates the
// tokens and features that point into them.
struct ScoringState {
  PreprocessBuffer preprocessed;
  TokenBuffer tokens;
  FeatureBuffer features;
  PodBuffer<RowId> row_ids;
  PodBuffer<float> position_multipliers;
};

}  // namespace connotation
