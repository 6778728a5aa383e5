#include "core/embeddings/wordpiece.hpp"

#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <algorithm>
#include <cstdint>

#include "core/text/char_properties.hpp"
#include "core/text/icu_memory.hpp"
#include "core/text/normalize.hpp"
#include "core/text/token.hpp"

namespace connotation {
namespace {

bool is_ascii(char byte) { return U8_IS_SINGLE(byte); }

// Whether `code_point` forms a run by itself.
bool is_standalone(UChar32 code_point) {
  const CharProperties properties = get_char_properties(code_point);
  return properties.is_dictionary ||
         (properties.type != TokenType::word && !properties.is_combining_mark);
}

// Returns the canonical decomposition of `letter`, one code point, without its nonspacing marks.
std::string strip_diacritics(std::string_view letter) {
  std::array<char16_t, 8> units{};  // a canonical decomposition has at most 4 code points
  UErrorCode status = U_ZERO_ERROR;
  const std::int32_t size = call_icu([&] {
    return unorm2_getDecomposition(unorm2_getNFDInstance(&status), decode_at(letter, 0),
                                   units.data(), to_icu_length(units.size()), &status);
  });
  check_icu_status(status);
  if (size < 0) {
    return std::string(letter);
  }
  const auto* end = std::remove_if(units.data(), units.data() + size, [](char16_t unit) {
    return u_charType(unit) == U_NON_SPACING_MARK;
  });
  return to_utf8({units.data(), end});
}

}  // namespace

std::string normalize_embedding_token(std::string_view token) {
  token = trim(token);
  const bool is_continuation =
      token.size() > kContinuationPrefix.size() && token.starts_with(kContinuationPrefix);
  const std::string_view text = token.substr(is_continuation ? kContinuationPrefix.size() : 0);
  std::string folded = normalize_name(text);
  if (folded.empty() || folded.size() > kMaxTokenBytes ||
      std::any_of(folded.begin(), folded.end(), is_separator)) {
    return {};
  }
  if (is_continuation && !is_standalone(decode_at(folded, 0))) {
    return folded.size() <= kMaxPieceBytes ? std::string(kContinuationPrefix) + folded : "";
  }
  return folded;
}

namespace wordpiece_internal {

bool is_run_boundary(std::string_view word, std::size_t position) {
  return position == 0 || position == word.size() || is_standalone(decode_at(word, position)) ||
         is_standalone(decode_at(word, find_code_point_start(word, position - 1)));
}

std::string strip_unknown_diacritics(std::string_view word,
                                     const std::function<bool(std::string_view)>& has_token) {
  std::string result;
  for (std::size_t position = 0; position < word.size();) {
    const std::size_t begin = position;
    const UChar32 code_point = decode_next(word, position);
    const std::string letter(word.substr(begin, position - begin));
    const bool is_known =
        is_ascii(letter[0]) ||
        has_token(is_standalone(code_point) ? letter : std::string(kContinuationPrefix) + letter);
    result += is_known ? letter : strip_diacritics(letter);
  }
  return result;
}

}  // namespace wordpiece_internal

}  // namespace connotation
