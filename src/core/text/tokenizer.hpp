// Splits UTF-8 text into case-folded, hashed tokens. This is the entry point of core/text.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "core/text/keyword_matcher.hpp"
#include "core/text/language_config.hpp"
#include "core/text/normalize.hpp"
#include "core/text/token.hpp"
#include "core/text/token_buffer.hpp"

namespace connotation {

[[noreturn]] void throw_text_too_long(std::size_t bytes);

// Throws Error if `bytes` exceeds kMaxTextBytes.
inline void check_text_size(std::size_t bytes) {
  if (bytes > kMaxTextBytes) [[unlikely]] {
    throw_text_too_long(bytes);
  }
}

class Tokenizer {
 public:
  explicit Tokenizer(const LanguageConfig& language);

  // The result points into `buffer`, whose previous contents are replaced.
  TokenizedText tokenize(std::string_view text, TokenBuffer& buffer) const;

  // Returns the same tokens using only ICU, several times slower. It is the test oracle for
  // tokenize().
  TokenizedText tokenize_with_icu(std::string_view text, TokenBuffer& buffer) const;

 private:
  CaseMapping case_mapping_;
  std::shared_ptr<const KeywordMatcher> keywords_;
};

}  // namespace connotation
