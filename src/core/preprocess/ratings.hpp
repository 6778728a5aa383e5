// Replaces a rating with one of the tokens low_rating, middle_rating and high_rating.
#pragma once

#include <cstddef>

#include "core/preprocess/rewriter.hpp"

namespace connotation::preprocess {

// Replaces "2/10", "4 out of 5" or "one star", but not a date or a fraction. `offset` is that of
// the slash, of "star", or of the "u" of "out".
void replace_numeric_rating(Rewriter& rewriter, std::size_t offset);

// Replaces the run of star symbols at `offset`, such as "★★☆☆☆", unless it is a decoration.
void replace_star_symbols(Rewriter& rewriter, std::size_t offset);

}  // namespace connotation::preprocess
