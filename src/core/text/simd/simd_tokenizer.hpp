// The SIMD tokenizer. It produces the same tokens as tokenize_icu(), but calls ICU only for the
// chunks that require it.
#pragma once

#include <string_view>

#include "core/text/normalize.hpp"
#include "core/text/token_buffer.hpp"

namespace connotation {

// Tokenizes `text` into `buffer`, which must be empty. Uses AVX2 if the CPU supports it.
void tokenize_simd(std::string_view text, CaseMapping case_mapping, TokenBuffer& buffer);

// Same as tokenize_simd(), but uses only baseline 128-bit instructions.
void tokenize_simd128(std::string_view text, CaseMapping case_mapping, TokenBuffer& buffer);

}  // namespace connotation
