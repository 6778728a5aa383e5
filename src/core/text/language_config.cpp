#include "core/text/language_config.hpp"

#include <unicode/uloc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "core/common/error.hpp"
#include "core/common/message_format.hpp"
#include "core/common/utf.hpp"
#include "core/text/builtin_word_lists.hpp"
#include "core/text/icu_memory.hpp"
#include "core/text/icu_tokenizer.hpp"

namespace connotation {
namespace {

constexpr std::size_t kMaxLocaleBytes = 64;

// Tagalog's ISO 639-1 code, which ICU omits from its list in favor of "fil".
constexpr const char* kTagalog = "tl";

std::string_view get_language_code(std::string_view locale) {
  return locale.empty() ? "en" : locale.substr(0, locale.find('-'));
}

// Returns the first ISO 639 code that satisfies `predicate`, or nullptr.
template <typename Predicate>
const char* find_language(Predicate predicate) {
  const char* const* code = uloc_getISOLanguages();
  while (*code != nullptr && !predicate(*code)) {
    ++code;
  }
  return *code == nullptr && predicate(kTagalog) ? kTagalog : *code;
}

std::string get_english_name(const char* code) {
  std::array<char16_t, ULOC_FULLNAME_CAPACITY> name{};
  UErrorCode status = U_ZERO_ERROR;
  call_icu([&] {
    uloc_getDisplayLanguage(code, "en", name.data(), to_icu_length(name.size() - 1), &status);
  });
  return to_utf8(name.data());
}

[[noreturn]] void throw_unknown_locale(std::string_view input) {
  const std::string name = normalize_name(truncate_utf8(input, kMaxLocaleBytes));
  const char* suggestion = find_language(
      [&](const char* code) { return normalize_name(get_english_name(code)) == name; });
  throw Error(ErrorCode::invalid_argument, "unknown locale " + quote_value(input),
              suggestion != nullptr ? "The code for " + get_english_name(suggestion) + " is " +
                                          quote_value(suggestion) + "."
                                    : R"(Use a language code such as "en", "tr" or "de-AT".)");
}

// Returns a BCP 47 tag with the language of `input` and, if present, its script and region.
std::string canonicalize_locale(std::string_view input) {
  if (input.size() > kMaxLocaleBytes) {
    throw_unknown_locale(input);
  }
  // Strip the encoding or modifier of a POSIX locale name.
  std::string tag = normalize_name(input.substr(0, input.find_first_of(".@")));
  if (input.empty() || tag == "c" || tag == "posix") {
    return {};
  }
  std::replace(tag.begin(), tag.end(), '_', '-');
  std::array<char, ULOC_FULLNAME_CAPACITY> id{};
  std::int32_t parsed_length = 0;
  UErrorCode status = U_ZERO_ERROR;
  call_icu([&] {
    uloc_forLanguageTag(tag.c_str(), id.data(), to_icu_length(id.size() - 1), &parsed_length,
                        &status);
  });

  std::string locale;
  for (const auto get_subtag : {uloc_getLanguage, uloc_getScript, uloc_getCountry}) {
    std::array<char, ULOC_FULLNAME_CAPACITY> subtag{};
    if (call_icu([&] {
          return get_subtag(id.data(), subtag.data(), to_icu_length(subtag.size() - 1), &status);
        }) > 0) {
      locale.append(locale.empty() ? 0 : 1, '-').append(subtag.data());
    }
  }
  if (U_FAILURE(status) || parsed_length != to_icu_length(tag.size()) || locale.empty() ||
      find_language([&](const char* code) { return code == get_language_code(locale); }) ==
          nullptr) {
    throw_unknown_locale(input);
  }
  return locale;
}

bool is_single_word(const std::string& folded) {
  TokenBuffer buffer;
  tokenize_icu(folded, CaseMapping::standard, buffer);
  const std::span<const Token> tokens = buffer.tokens.from(0);
  return tokens.size() == 1 && tokens[0].is_word() && buffer.text(tokens[0]) == folded;
}

// Whether some token can match the case-folded `entry`.
bool can_match(std::string entry) {
  if (entry.size() < 2 || entry.starts_with('*') == entry.ends_with('*')) {
    return is_single_word(entry);
  }
  // The wildcard may match the empty string, or the letter that must adjoin an apostrophe.
  const std::size_t wildcard = entry.starts_with('*') ? 0 : entry.size() - 1;
  entry[wildcard] = 'a';
  return is_single_word(entry) || is_single_word(entry.erase(wildcard, 1));
}

void check_list_size(const WordList& list, const std::string& keyword_type) {
  if (list.size() > kMaxListEntries) {
    throw Error(ErrorCode::limit_exceeded,
                "too many " + keyword_type + "s: " + std::to_string(list.size()),
                "A list can have at most " + std::to_string(kMaxListEntries) + " entries.");
  }
}

void check_stored_word_list(const WordList& list, const std::string& keyword_type) {
  check_list_size(list, keyword_type);
  for (const std::string& entry : list) {
    if (entry.empty() || entry.size() > kMaxTokenBytes + 1) {  // a token and a wildcard
      throw Error(ErrorCode::invalid_argument,
                  keyword_type + " " + quote_value(entry) + " is empty or too long");
    }
  }
}

void canonicalize_word_list(WordList& list, const std::string& keyword_type,
                            CaseMapping case_mapping) {
  check_list_size(list, keyword_type);
  for (std::string& entry : list) {
    const std::string_view input = trim(entry);
    // Truncation bounds the work. Folding shortens no realistic entry from this size to one token.
    std::string folded = fold_text(truncate_utf8(input, kMaxSliceBytes), case_mapping);
    if (!folded.empty() && !can_match(folded)) {
      throw Error(ErrorCode::invalid_argument,
                  keyword_type + " " + quote_value(input) + " is not a single word",
                  "Give each word as an entry of its own, the way connotation_tokens shows it. "
                  "An entry may either start or end with *, as in \"*n't\".");
    }
    entry = std::move(folded);
  }
  std::erase(list, "");
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

void check_disjoint(const WordList& negators, const WordList& shifters) {
  for (const std::string& entry : negators) {
    if (std::binary_search(shifters.begin(), shifters.end(), entry)) {
      throw Error(ErrorCode::invalid_argument,
                  quote_value(entry) + " is both a negator and a shifter",
                  "Remove it from one of the lists.");
    }
  }
}

WordList split_words(std::string_view words) {
  WordList list;
  for (std::size_t begin = 0; begin < words.size(); begin += list.back().size() + 1) {
    list.emplace_back(words.substr(begin, words.find(' ', begin) - begin));
  }
  return list;
}

}  // namespace

LanguageConfig make_language_config(std::string_view locale, std::optional<WordList> negators,
                                    std::optional<WordList> shifters) {
  LanguageConfig language{canonicalize_locale(trim(locale)), std::move(negators),
                          std::move(shifters)};
  if (language.negators) {
    canonicalize_word_list(*language.negators, "negator", get_case_mapping(language));
  }
  if (language.shifters) {
    canonicalize_word_list(*language.shifters, "shifter", get_case_mapping(language));
  }
  if (language.negators && language.shifters) {
    check_disjoint(*language.negators, *language.shifters);
  }
  return language;
}

void check_stored_language_config(const LanguageConfig& language) {
  constexpr std::string_view kTagCharacters =
      "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  if (language.locale.size() > kMaxLocaleBytes ||
      language.locale.find_first_not_of(kTagCharacters) != std::string::npos) {
    throw Error(ErrorCode::invalid_argument,
                "locale " + quote_value(language.locale) + " is not a language tag");
  }
  if (language.negators) {
    check_stored_word_list(*language.negators, "negator");
  }
  if (language.shifters) {
    check_stored_word_list(*language.shifters, "shifter");
  }
}

CaseMapping get_case_mapping(const LanguageConfig& language) {
  const std::string_view code = get_language_code(language.locale);
  return code == "tr" || code == "az" ? CaseMapping::turkic : CaseMapping::standard;
}

WordList get_negators(const LanguageConfig& language) {
  return language.negators
             ? *language.negators
             : split_words(get_builtin_word_lists(get_language_code(language.locale)).negators);
}

WordList get_shifters(const LanguageConfig& language) {
  return language.shifters
             ? *language.shifters
             : split_words(get_builtin_word_lists(get_language_code(language.locale)).shifters);
}

}  // namespace connotation
