// The named HTML entities and the emoji shortcodes, embedded from data/preprocess.
#pragma once

#include <string_view>

#include "core/preprocess/rewriter.hpp"

namespace connotation::preprocess {

// These return the code points of `name` as hexadecimal numbers separated by spaces, or an empty
// string if it is unknown. Names are case-sensitive and have no delimiters.
std::string_view find_entity(std::string_view name);
std::string_view find_shortcode(std::string_view name);

// Replaces `range` with `code_points`, a result of one of the functions above.
void replace_with_code_points(Rewriter& rewriter, ByteRange range, std::string_view code_points);

}  // namespace connotation::preprocess
