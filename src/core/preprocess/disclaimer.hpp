// Recognizes legal disclaimers and mailing-list footers by their vocabulary.
#pragma once

#include <cstddef>

#include "core/preprocess/text_view.hpp"

namespace connotation::preprocess {

// A disclaimer is a sequence of sentences that each have a legal term and no first-person singular
// pronoun, and whose distinct terms have a large enough total weight.
//
// Both functions return the disclaimer or an empty range, and must be called in ascending order of
// offset.
class DisclaimerFinder {
 public:
  explicit DisclaimerFinder(TextView text) : text_(text) {}

  ByteRange find_at_line(ByteRange line);

  // Examines the sentence around `offset` if the word there is a legal term.
  ByteRange find_around_keyword(std::size_t offset);

 private:
  ByteRange match_at(std::size_t offset);

  TextView text_;
  std::size_t search_end_ = 0;  // no disclaimer starts before this offset
};

}  // namespace connotation::preprocess
