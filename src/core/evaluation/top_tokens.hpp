// The top-k features of a label, by weight.
#pragma once

#include <string>
#include <vector>

#include "core/classifier/classifier.hpp"
#include "core/format/entry_stream.hpp"

namespace connotation {

struct TopToken {
  std::string token;
  FeatureType type;
  double count;  // count in the requested label
  double weight;
};

// Returns up to `max_count` of `entries`, by descending weight for `label`.
std::vector<TopToken> find_top_tokens(Classifier& classifier, EntryStream& entries, LabelId label,
                                      std::size_t max_count);

}  // namespace connotation
