// The default negators and shifters (contrastive conjunctions) of each language.
#pragma once

#include <string_view>

namespace connotation {

// Each list holds case-folded entries separated by single spaces. Stored counts depend on the
// lists, so changing one changes the meaning of the models that use it.
struct BuiltinWordLists {
  std::string_view language;
  std::string_view negators;
  std::string_view shifters;
};

// Returns the lists for the ISO 639 code `language`. They are empty for an unsupported language.
BuiltinWordLists get_builtin_word_lists(std::string_view language);

}  // namespace connotation
