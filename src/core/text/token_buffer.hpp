// Reusable storage for the tokenizer's output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/common/assert.hpp"
#include "core/common/pod_buffer.hpp"
#include "core/text/token.hpp"

namespace connotation {

// The ICU and SIMD tokenizers set each token's offset, size and type. Tokenizer then computes the
// hashes and recognizes negators and shifters.
struct TokenBuffer {
  PodBuffer<char> bytes;
  PodBuffer<Token> tokens;
  std::size_t max_text_bytes = 0;  // size of the longest text so far

  [[nodiscard]] std::string_view text(const Token& token) const {
    return {bytes.data() + token.offset, token.size};
  }

  void add(std::size_t offset, std::size_t size, TokenType type) {
    // Write in place: copying a temporary Token would cause a store-forwarding stall.
    CONNOTATION_ASSERT(size > 0 && size <= kMaxTokenBytes);
    Token& token = *tokens.reserve_tail(1);
    token.offset = static_cast<std::uint32_t>(offset);
    token.size = static_cast<std::uint8_t>(size);
    token.type = type;
    tokens.resize(tokens.size() + 1);
  }
};

// Token::offset cannot overflow: folding expands UTF-8 by a factor of at most 11.
static_assert(kMaxTextBytes * 16 <= UINT32_MAX);

}  // namespace connotation
