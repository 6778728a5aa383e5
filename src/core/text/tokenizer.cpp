#include "core/text/tokenizer.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/common/error.hpp"
#include "core/common/hash.hpp"
#include "core/common/interrupt.hpp"
#include "core/text/icu_tokenizer.hpp"
#include "core/text/keyword_matcher.hpp"
#include "core/text/simd/simd_tokenizer.hpp"
#include "core/text/token_buffer.hpp"

namespace connotation {
namespace {

void reset_buffer(std::string_view text, TokenBuffer& buffer) {
  check_text_size(text.size());
  buffer.max_text_bytes = std::max(buffer.max_text_bytes, text.size());
  buffer.bytes.clear();
  buffer.tokens.clear();
}

// Computes each token's hash and assigns the negator and shifter types.
TokenizedText finalize_tokens(TokenBuffer& buffer, const KeywordMatcher& keywords) {
  std::memset(buffer.bytes.reserve_tail(kHashBlockBytes), ' ', kHashBlockBytes);
  const char* bytes = buffer.bytes.data();
  const std::span<Token> tokens = buffer.tokens.from(0);
  TokenizedText result{tokens, bytes};
  constexpr std::size_t kBatchSize = 64;
  for (std::size_t begin = 0; begin < tokens.size(); begin += kBatchSize) {
    const std::size_t end = std::min(begin + kBatchSize, tokens.size());
    // A mispredicted branch that depends on a hash is expensive, so the prefilter results of the
    // whole batch are first collected in a bit mask.
    std::uint64_t candidates = 0;
    for (Token& token : tokens.subspan(begin, end - begin)) {
      const char* text = bytes + token.offset;
      const std::size_t size = token.size;
      token.hash = hash_padded(text, size);
      candidates = 2 * candidates + keywords.may_match(token.hash, text, size);
    }
    for (; candidates != 0; candidates &= candidates - 1) {
      Token& token = tokens[end - 1 - static_cast<std::size_t>(std::countr_zero(candidates))];
      token.type = keywords.get_token_type(token, buffer.text(token));
      result.has_negator |= token.type == TokenType::negator;
      result.has_shifter |= token.type == TokenType::shifter;
    }
    check_interrupt_at(end - 1);
  }
  return result;
}

// A matcher takes several kilobytes, and a backend can have thousands of models in a few languages.
std::shared_ptr<const KeywordMatcher> get_keyword_matcher(const LanguageConfig& language) {
  constexpr std::size_t kMaxSharedMatchers = 32;
  static auto& matchers =
      *new std::vector<std::pair<LanguageConfig, std::shared_ptr<const KeywordMatcher>>>;
  for (const auto& [other_language, matcher] : matchers) {
    if (other_language == language) {
      return matcher;
    }
  }
  if (matchers.size() == kMaxSharedMatchers) {
    matchers.clear();
  }
  return matchers.emplace_back(language, std::make_shared<KeywordMatcher>(language)).second;
}

}  // namespace

void throw_text_too_long(std::size_t bytes) {
  throw Error(ErrorCode::limit_exceeded, "text of " + std::to_string(bytes) + " bytes is too long",
              "A text can have at most " + std::to_string(kMaxTextBytes >> 20) + " MB.");
}

Tokenizer::Tokenizer(const LanguageConfig& language)
    : case_mapping_(get_case_mapping(language)), keywords_(get_keyword_matcher(language)) {}

TokenizedText Tokenizer::tokenize(std::string_view text, TokenBuffer& buffer) const {
  reset_buffer(text, buffer);
  tokenize_simd(text, case_mapping_, buffer);
  return finalize_tokens(buffer, *keywords_);
}

TokenizedText Tokenizer::tokenize_with_icu(std::string_view text, TokenBuffer& buffer) const {
  reset_buffer(text, buffer);
  tokenize_icu(text, case_mapping_, buffer);
  return finalize_tokens(buffer, *keywords_);
}

}  // namespace connotation
