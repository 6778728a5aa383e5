// UTF-8 and UTF-16 helpers built on ICU's macros.
#pragma once

#include <unicode/utf16.h>
#include <unicode/utf8.h>
#include <unicode/utypes.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <string_view>

#include "core/common/assert.hpp"
#include "core/common/error.hpp"

namespace connotation {

inline constexpr std::size_t kMaxUtf8BytesPerUtf16Unit = 3;

// Throws std::bad_alloc or Error if `status` is a failure.
inline void check_icu_status(UErrorCode status) {
  if (status == U_MEMORY_ALLOCATION_ERROR) {
    throw std::bad_alloc();
  }
  if (U_FAILURE(status)) {
    throw Error(ErrorCode::internal, std::string("ICU failed with ") + u_errorName(status));
  }
}

// ICU lengths are 32-bit, so callers must pass it bounded input.
inline std::int32_t to_icu_length(std::size_t size) {
  CONNOTATION_ASSERT(size <= INT32_MAX);
  return static_cast<std::int32_t>(size);
}

// Decodes the code point at `position` and advances `position` past it. Invalid bytes decode as
// U+FFFD.
[[gnu::always_inline]] inline UChar32 decode_next(std::string_view text, std::size_t& position) {
  UChar32 code_point = 0;
  U8_NEXT_OR_FFFD(text.data(), position, text.size(), code_point);
  return code_point;
}

inline UChar32 decode_next(std::u16string_view text, std::size_t& position) {
  UChar32 code_point = 0;
  U16_NEXT(text.data(), position, text.size(), code_point);
  return code_point;
}

template <typename Text>
UChar32 decode_at(const Text& text, std::size_t position) {
  return decode_next(text, position);
}

// Returns the offset of the first byte of the code point that contains byte `position`.
inline std::size_t find_code_point_start(std::string_view text, std::size_t position) {
  for (int step = 1; step < U8_MAX_LENGTH && position > 0 && U8_IS_TRAIL(text[position]); ++step) {
    --position;
  }
  return position;
}

// Returns the longest prefix of `text` that has at most `size` bytes and splits no code point.
inline std::string_view truncate_utf8(std::string_view text, std::size_t size) {
  return text.size() <= size ? text : text.substr(0, find_code_point_start(text, size));
}

inline std::string to_utf8(std::u16string_view text) {
  std::string utf8(kMaxUtf8BytesPerUtf16Unit * text.size(), '\0');
  std::size_t size = 0;
  for (std::size_t position = 0; position < text.size();) {
    const UChar32 code_point = decode_next(text, position);
    U8_APPEND_UNSAFE(utf8.data(), size, code_point);
  }
  utf8.resize(size);
  return utf8;
}

}  // namespace connotation
