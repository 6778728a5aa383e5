#include "core/text/sentences.hpp"

#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/common/interrupt.hpp"
#include "core/common/ranges.hpp"
#include "core/common/utf.hpp"
#include "core/text/icu_memory.hpp"
#include "core/text/normalize.hpp"

namespace connotation {
namespace {

// Opening an iterator costs far more than segmenting a review, so the last one is kept.
UBreakIterator* get_sentence_iterator(const std::string& locale) {
  static std::string& cached_locale = *new std::string;
  static UBreakIterator* iterator = nullptr;
  if (iterator == nullptr || cached_locale != locale) {
    ubrk_close(std::exchange(iterator, nullptr));
    cached_locale = locale;
    // The keyword suppresses breaks after the locale's abbreviations, such as "Mr.".
    const std::string id =
        (locale.empty() ? "en" : locale.substr(0, locale.find('-'))) + "@ss=standard";
    UErrorCode status = U_ZERO_ERROR;
    iterator = call_icu([&] { return ubrk_open(UBRK_SENTENCE, id.c_str(), nullptr, 0, &status); });
    check_icu_status(status);
  }
  return iterator;
}

// Longer words are not abbreviations.
constexpr std::size_t kMaxAbbreviationBytes = 8;

// Common abbreviations in English, French, German and Spanish.
constexpr std::array<std::string_view, 11> kTitles{"dr",   "mme", "mr",  "mrs", "ms", "nr",
                                                   "prof", "sr",  "sra", "st",  "vs"};
constexpr std::array<std::string_view, 24> kOtherAbbreviations{
    "approx", "appt", "ave",  "bzw",  "ca", "dept", "esp", "etc", "evtl", "ft",  "ggf", "hr",
    "hrs",    "inc",  "incl", "inkl", "jr", "lb",   "lbs", "ltd", "max",  "min", "oz",  "usw"};

// Returns the punctuation that makes ICU treat the period at `offset` as a reader would. ICU relies
// on letter case: it never breaks before a lowercase letter. It also lists "OK." as an
// abbreviation.
char disambiguate_period(std::string_view text, std::size_t offset) {
  const std::size_t next = text.find_first_not_of(' ', offset + 1);
  if (next == offset + 1 || next == std::string_view::npos) {
    return '.';
  }
  const std::size_t begin =
      find_code_point_start(text, offset - std::min(offset, kMaxAbbreviationBytes));
  std::string_view token = text.substr(begin, offset - begin);
  token.remove_prefix(token.find_last_of(" \t\n(") + 1);
  const std::string word = normalize_name(token);
  if (ranges::find(kTitles, word) != kTitles.end()) {
    return ',';
  }
  const bool may_be_abbreviation =
      (word.size() == 1 && u_isalpha(word[0])) || word.find('.') != std::string::npos ||
      ranges::find(kOtherAbbreviations, word) != kOtherAbbreviations.end();
  return word == "ok" || (!may_be_abbreviation && u_islower(decode_at(text, next))) ? '!' : '.';
}

// Returns a text of the same size, in which ICU finds the sentence boundaries of `text`.
std::string disambiguate_periods(std::string_view text) {
  std::string result(text);
  for (std::size_t offset = text.find('.'); offset != std::string_view::npos;
       offset = text.find('.', offset + 1)) {
    check_interrupt();
    result[offset] = disambiguate_period(text, offset);
  }
  return result;
}

}  // namespace

void for_each_sentence(std::string_view text, const std::string& locale,
                       const std::function<void(std::string_view)>& visit) {
  const std::string punctuated = disambiguate_periods(text);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUTextPointer utf8(call_icu([&] {
    return utext_openUTF8(nullptr, punctuated.data(), to_icu_length(text.size()), &status);
  }));
  UBreakIterator* const iterator = get_sentence_iterator(locale);
  call_icu([&] { ubrk_setUText(iterator, utf8.getAlias(), &status); });
  check_icu_status(status);
  for (std::int32_t begin = 0, end = 0;
       (end = call_icu([&] { return ubrk_next(iterator); })) != UBRK_DONE; begin = end) {
    check_interrupt();
    if (const std::string_view sentence = trim(text.substr(begin, end - begin));
        !sentence.empty()) {
      visit(sentence);
    }
  }
}

}  // namespace connotation
