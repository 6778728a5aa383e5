// Caches the ICU tokenizer's output for short chunks, since words and emoji repeat.
#pragma once

#include <string_view>

#include "core/text/normalize.hpp"
#include "core/text/token_buffer.hpp"

namespace connotation {

// Equivalent to tokenize_icu(). There is one cache per process, of at most 4 MB.
void tokenize_chunk_cached(std::string_view chunk, CaseMapping case_mapping, TokenBuffer& buffer);

}  // namespace connotation
