// Bag-of-words features.
#pragma once

#include <span>

#include "core/features/feature_buffer.hpp"
#include "core/text/token.hpp"

namespace connotation {

// Returns every occurrence of every word, in order. The result points into `buffer`.
std::span<const Feature> extract_word_features(const TokenizedText& tokens, FeatureBuffer& buffer);

}  // namespace connotation
