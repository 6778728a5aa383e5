// The reference tokenizer: NFKC case folding, then ICU's UAX #29 word breaking. The SIMD tokenizer
// must produce the same tokens.
#pragma once

#include <string_view>

#include "core/text/normalize.hpp"
#include "core/text/token_buffer.hpp"

namespace connotation {

// Appends the case-folded `text` and its tokens to `buffer`.
void tokenize_icu(std::string_view text, CaseMapping case_mapping, TokenBuffer& buffer);

}  // namespace connotation
