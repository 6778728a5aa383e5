// The SIMD tokenizer's path for a block with non-ASCII bytes.
#pragma once

#include "core/text/simd/ascii_block.hpp"

namespace connotation {

// Returns the token boundaries in `range` of `block`. Folds fast-path code points in place, without
// moving chunk boundaries, and sets `non_ascii` to the bytes that still require ICU.
ascii::TokenBoundaryMasks find_utf8_token_boundaries(char* block, ascii::ByteClassMasks classes,
                                                     ascii::Mask range, ascii::Mask& non_ascii);

}  // namespace connotation
