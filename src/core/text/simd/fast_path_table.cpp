#include "core/text/simd/fast_path_table.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "core/common/ranges.hpp"
#include "core/common/utf.hpp"
#include "core/text/char_classes.hpp"
#include "core/text/char_properties.hpp"
#include "core/text/normalize.hpp"
#include "core/text/token.hpp"

namespace connotation {
namespace {

constexpr UChar32 kReplacementCharacter = 0xfffd;  // may replace any number of invalid bytes

bool is_all_letters(std::string_view text) {
  for (std::size_t position = 0; position < text.size();) {
    const UChar32 code_point = decode_next(text, position);
    if (get_char_properties(code_point).type != TokenType::word ||
        get_word_break_class(code_point) != WordBreakClass::letter) {
      return false;
    }
  }
  return true;
}

FastPathInfo::Category get_category(UChar32 code_point, std::string_view original,
                                    std::string_view folded) {
  const CharProperties properties = get_char_properties(code_point);
  if (code_point == kReplacementCharacter || may_bind_emoji(code_point) ||
      (!properties.starter && !folded.empty())) {
    return FastPathInfo::none;
  }
  if (folded == original && properties.type != TokenType::word && !properties.is_blank &&
      !properties.is_combining_mark) {
    const WordBreakClass word_break_class = get_word_break_class(code_point);
    return word_break_class == WordBreakClass::other ||
                   word_break_class == WordBreakClass::pictograph
               ? FastPathInfo::standalone
               : FastPathInfo::none;
  }
  if (folded.size() > std::min(original.size(), FastPathInfo().folded.size())) {
    return FastPathInfo::none;
  }
  if (folded.size() == original.size() && is_all_letters(folded)) {
    return FastPathInfo::letter;
  }
  const auto is_printable_ascii = [](char byte) { return byte >= ' ' && byte <= '~'; };
  return ranges::all_of(folded, is_printable_ascii) ? FastPathInfo::ascii : FastPathInfo::none;
}

}  // namespace

FastPathInfo compute_fast_path_info(UChar32 code_point) {
  std::string original(U8_LENGTH(code_point), '\0');
  std::size_t size = 0;
  U8_APPEND_UNSAFE(original.data(), size, code_point);
  // The case mappings differ only for I, which is ASCII, and İ, whose standard folding is longer
  // and so is not on the fast path.
  const std::string folded = fold_text(original, CaseMapping::standard);
  FastPathInfo info{
      .folded = {}, .category = get_category(code_point, original, folded), .size = 0};
  info.size = folded.copy(info.folded.data(), info.folded.size());
  return info;
}

}  // namespace connotation
