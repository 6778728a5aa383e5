#include "core/text/char_properties.hpp"

#include <unicode/uchar.h>

#include "core/common/utf.hpp"
#include "core/text/char_classes.hpp"
#include "core/text/icu_memory.hpp"

namespace connotation {
namespace {

bool is_starter(UChar32 code_point) {
  return is_normalization_inert(code_point) ||
         unorm2_hasBoundaryBefore(get_nfkc_casefold_normalizer(), code_point) != 0;
}

bool is_stable(UChar32 code_point) {
  return is_normalization_inert(code_point) ||
         (!u_hasBinaryProperty(code_point, UCHAR_CHANGES_WHEN_NFKC_CASEFOLDED) &&
          u_getIntPropertyValue(code_point, UCHAR_NFKC_QUICK_CHECK) == UNORM_YES);
}

char16_t compute_simple_folding(UChar32 code_point) {
  if (is_apostrophe(code_point)) {
    return u'\'';
  }
  if (!U_IS_BMP(code_point) || !is_starter(code_point)) {
    return 0;
  }
  const auto unit = static_cast<char16_t>(code_point);
  if (is_normalization_inert(code_point)) {
    return unit;
  }
  char16_t folded = 0;
  UErrorCode status = U_ZERO_ERROR;  // U_BUFFER_OVERFLOW_ERROR if the result has several units
  if (unorm2_normalize(get_nfkc_casefold_normalizer(), &unit, 1, &folded, 1, &status) != 1 ||
      !is_starter(folded) || !is_stable(folded)) {
    return 0;
  }
  return is_apostrophe(folded) ? u'\'' : folded;
}

}  // namespace

// Folding removes default-ignorable code points, whether or not they are assigned.
bool is_normalization_inert(UChar32 code_point) {
  return is_newer_than_pinned(code_point) && !is_blank_char(code_point);
}

const UNormalizer2* get_nfkc_casefold_normalizer() {
  UErrorCode status = U_ZERO_ERROR;
  const UNormalizer2* normalizer = unorm2_getNFKCCasefoldInstance(&status);
  check_icu_status(status);
  return normalizer;
}

CharProperties compute_char_properties(UChar32 code_point) {
  const WordBreakClass word_break_class = get_word_break_class(code_point);
  return call_icu([&] {
    return CharProperties{
        .simple_folding = compute_simple_folding(code_point),
        .computed = true,
        .starter = is_starter(code_point),
        .stable = is_stable(code_point),
        .is_blank = is_blank_char(code_point),
        .is_combining_mark = is_combining_mark(code_point),
        .is_dictionary = word_break_class == WordBreakClass::dictionary,
        .needs_substitute = word_break_class != get_icu_word_break_class(code_point),
        .type = get_initial_token_type(code_point),
    };
  });
}

}  // namespace connotation
