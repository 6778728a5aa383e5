// Restores the spelling of words that are lengthened for emphasis.
#pragma once

#include <cstddef>

#include "core/preprocess/rewriter.hpp"

namespace connotation::preprocess {

// If a letter occurs three or more times in a row at `offset`, shortens each such run in its
// word: "sloooow" becomes "slow", and "goooood" becomes "good".
void shorten_elongated_word(Rewriter& rewriter, std::size_t offset);

}  // namespace connotation::preprocess
