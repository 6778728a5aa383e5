// The language settings of a model: its locale and its keyword lists.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/text/normalize.hpp"

namespace connotation {

inline constexpr std::size_t kMaxListEntries = 1000;

// Each entry is one word. A leading or trailing * is a wildcard that matches any characters.
using WordList = std::vector<std::string>;

struct LanguageConfig {
  std::string locale;                // canonical; empty means English
  std::optional<WordList> negators;  // std::nullopt selects the locale's built-in list
  std::optional<WordList> shifters;

  bool operator==(const LanguageConfig&) const = default;
};

// Validates and canonicalizes user input. Throws Error for an unknown locale, too many entries, an
// entry that no token can match, or an entry that is in both lists.
LanguageConfig make_language_config(std::string_view locale, std::optional<WordList> negators,
                                    std::optional<WordList> shifters);

// Checks a configuration that was stored or exported. Unlike make_language_config(), it checks only
// sizes and syntax, so that the outcome does not depend on the version of ICU.
void check_stored_language_config(const LanguageConfig& language);

CaseMapping get_case_mapping(const LanguageConfig& language);

// Return the user's list if there is one, or else the locale's built-in list.
WordList get_negators(const LanguageConfig& language);
WordList get_shifters(const LanguageConfig& language);

}  // namespace connotation
