// For any input, the SIMD and ICU tokenizers must return the same well-formed tokens. As a locale
// or a negator, the input must be accepted or rejected with ErrorCode::invalid_argument.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "core/common/error.hpp"
#include "core/text/token.hpp"
#include "unit/support/tokenizer_helpers.hpp"

namespace connotation::testing_tokens {
namespace {

void check_text(Tokenizer& tokenizer, std::string_view text) {
  const std::string expected = format_tokens(tokenizer.tokenize_with_icu(text, token_buffer));
  const TokenizedText tokens = tokenizer.tokenize(text, token_buffer);
  if (!is_well_formed(tokens) || format_tokens(tokens) != expected) {
    std::abort();
  }
}

void check_settings(std::string_view locale, std::string_view negator) {
  try {
    Tokenizer tokenizer(make_language_config(locale, WordList{std::string(negator)}, {}));
    check_text(tokenizer, negator);
  } catch (const Error& error) {
    if (error.code != ErrorCode::invalid_argument) {
      std::abort();
    }
  }
}

// `mode`, the first input byte, selects how `text` is used.
void check_input(std::uint8_t mode, std::string_view text) {
  static Tokenizer english(LanguageConfig{});
  static Tokenizer turkish(make_language_config("tr", {}, {}));
  if (mode == 0) {
    check_settings(text, "not");
  } else if (mode == 1) {
    check_settings("", text);
  } else if (mode == 2 && !text.empty()) {
    check_text(english, repeat(text, kMaxSliceBytes / text.size() + 2));
  } else {
    check_text(mode % 4 == 0 ? turkish : english, text);
  }
}

}  // namespace
}  // namespace connotation::testing_tokens

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) {
    connotation::testing_tokens::check_input(data[0],
                                             {reinterpret_cast<const char*>(data) + 1, size - 1});
  }
  return 0;
}
