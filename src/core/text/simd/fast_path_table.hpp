// Identifies the non-ASCII code points that the SIMD tokenizer handles without ICU. Their folding
// and word boundaries do not depend on which other fast-path code points are adjacent.
#pragma once

#include <unicode/umachine.h>

#include <array>
#include <cstdint>

#include "core/text/code_point_cache.hpp"

namespace connotation {

struct FastPathInfo {
  enum Category : std::uint8_t {
    unknown,     // empty cache entry
    none,        // requires ICU
    letter,      // folds to ALetter of the same length: most Latin, Greek, Cyrillic, Arabic
    ascii,       // folds to ASCII that is no longer, or to nothing: ’, …, U+FEFF
    standalone,  // unchanged and always its own token: most emoji and punctuation
  };

  std::array<char, 3> folded;  // unused for `standalone`
  Category category : 4;
  std::uint8_t size : 4;  // bytes used in `folded`

  [[nodiscard]] bool is_computed() const { return category != unknown; }
};

FastPathInfo compute_fast_path_info(UChar32 code_point);

inline FastPathInfo get_fast_path_info(UChar32 code_point) {
  return get_cached<compute_fast_path_info>(code_point);
}

}  // namespace connotation
