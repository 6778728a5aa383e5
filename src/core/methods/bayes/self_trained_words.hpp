// A word that only the unlabelled texts of a fit had has weights, but no count.
#pragma once

#include <span>

#include "core/common/pod_buffer.hpp"
#include "core/features/feature.hpp"
#include "core/model/feature_table.hpp"

namespace connotation {

// Whether one of `unigrams` is a word with self-trained weights. This looks up each word again, so
// call it only for a text that has no other known word.
bool has_self_trained_word(std::span<const Feature> unigrams, FeatureTable& feature_table,
                           PodBuffer<RowId>& row_ids);

}  // namespace connotation
