// Random texts for the tests of feature extraction and scoring.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {

// Returns a text with tokens of every TokenType, in scripts of one to four bytes per character.
// Concatenated fragments form new words, some longer than kHashBlockBytes or kMaxTokenBytes.
inline std::string generate_random_text(Random& random, std::int64_t max_fragments) {
  constexpr auto kFragments = std::to_array<std::string_view>(
      {"good", "bad",  "a",    "is",   "Wonderful",  "not",    "never", "don't", "but",   "however",
       ".",    "?",    "!",    ",",    "😍",          ":)",     "42",    "café",  "größe", "хорошо",
       "سيء",  "อร่อย", "好吃", "難吃", "ありがとう", "좋아요", "𐐨𐐩𐐪",   "#tag",  "w1",    "w2"});
  std::string text;
  for (auto fragment_count = random.draw_integer(1, max_fragments); fragment_count > 0;
       --fragment_count) {
    const std::string_view fragment = kFragments[random.draw_integer(0, kFragments.size() - 1)];
    for (auto repeat_count = random.draw_integer(0, 50) == 0 ? 40 : 1; repeat_count > 0;
         --repeat_count) {
      text += fragment;
    }
    text += random.draw_integer(0, 5) == 0 ? "" : " ";
  }
  return text;
}

}  // namespace connotation::testing_model
