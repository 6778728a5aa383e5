// The output types of the tokenizer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace connotation {

inline constexpr std::size_t kMaxTextBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxTokenBytes = 128;

enum class TokenType : std::uint8_t {
  word,          // includes numbers
  negator,       // a word in the model's negator list: not, never
  shifter,       // a contrastive conjunction in the model's shifter list: but, however
  emoji,         // includes emoticons
  punctuation,   // includes symbols
  sentence_end,  // punctuation that terminates a sentence
};

struct Token {
  std::uint64_t hash;    // hash_token() of the token's text
  std::uint32_t offset;  // into TokenizedText::bytes
  std::uint8_t size;
  TokenType type;

  // Whether connotation_tokens lists it and connotation_train counts it as a word.
  [[nodiscard]] bool is_word() const { return type < TokenType::punctuation; }
};

// A view of a TokenBuffer. Each token's text is case-folded, valid UTF-8 and not empty, and
// contains no space or NUL.
struct TokenizedText {
  std::span<const Token> list;
  const char* bytes =
      nullptr;  // at least kHashBlockBytes bytes are readable from any byte of a token
  bool has_negator = false;
  bool has_shifter = false;

  [[nodiscard]] std::string_view text(const Token& token) const {
    return {bytes + token.offset, token.size};
  }
};

}  // namespace connotation
