// Reads a text to train on or to classify.
#pragma once

#include <string_view>

#include "core/common/prefetch.hpp"
#include "core/text/tokenizer.hpp"
#include "extension/pg/datum.hpp"

namespace connotation::backend {

// Returns `text` as UTF-8. Throws, before detoasting it, if it exceeds kMaxTextBytes.
inline std::string_view get_input_text(Datum text) {
  constexpr std::ptrdiff_t kNextRowsBytes = 256;
  prefetch_lines(DatumGetPointer(text), -kNextRowsBytes, 0);
  check_text_size(toast_raw_datum_size(text) - VARHDRSZ);
  return pg::get_text(text);
}

}  // namespace connotation::backend
