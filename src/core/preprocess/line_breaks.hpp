// Ends a sentence at a line break, unless the line is hard-wrapped.
#pragma once

#include <cstddef>

#include "core/preprocess/rewriter.hpp"

namespace connotation::preprocess {

// Consumes the whitespace that starts with the line feed at `offset`, and removes the next line's
// Markdown marker. The tokenizer ignores line breaks, so a period is added if the line ends a
// sentence without punctuation.
void rewrite_line_break(Rewriter& rewriter, std::size_t offset);

// Removes the Markdown marker from the first line of a text that has several.
void strip_first_line_marker(Rewriter& rewriter);

}  // namespace connotation::preprocess
