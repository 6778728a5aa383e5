// Helpers shared by the tokenizer's unit tests and its fuzzer.
#pragma once

#include <unicode/utf8.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/common/hash.hpp"
#include "core/text/token.hpp"
#include "core/text/tokenizer.hpp"

namespace connotation::testing_tokens {

inline TokenBuffer token_buffer;

// Joins the tokens with spaces. Each type other than `word` has a suffix: "not/N good ./S".
inline std::string format_tokens(const TokenizedText& tokens) {
  constexpr std::string_view kTypeSuffixes[] = {"", "/N", "/H", "/E", "/P", "/S"};
  std::string result;
  for (const Token& token : tokens.list) {
    result.append(result.empty() ? 0 : 1, ' ');
    result.append(tokens.text(token)).append(kTypeSuffixes[static_cast<int>(token.type)]);
  }
  return result;
}

inline std::string format_tokens(std::string_view text, const LanguageConfig& language = {}) {
  return format_tokens(Tokenizer(language).tokenize(text, token_buffer));
}

inline std::string repeat(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0) {
    result += text;
  }
  return result;
}

// Whether `tokens` satisfies the invariants of TokenizedText.
inline bool is_well_formed(const TokenizedText& tokens) {
  for (const Token& token : tokens.list) {
    const std::string_view text = tokens.text(token);
    if (text.empty() || text.size() > kMaxTokenBytes || token.hash != hash_token(text)) {
      return false;
    }
    for (std::size_t position = 0; position < text.size();) {
      std::int32_t code_point = 0;
      U8_NEXT(text.data(), position, text.size(), code_point);
      if (code_point <= ' ') {
        return false;
      }
    }
  }
  return true;
}

}  // namespace connotation::testing_tokens
