// A lazily filled lookup table for functions of a Unicode code point.
#pragma once

#include <unicode/umachine.h>

#include <array>
#include <cstddef>

namespace connotation {

// Planes 0 and 1, which contain the scripts in common use and all emoji.
inline constexpr std::size_t kCachedCodePoints = 0x20000;

// Returns kCompute(code_point), computing it once per process for each cached code point.
// is_computed() must be false for a zero-initialized result. The table then needs no
// initialization, and only the memory pages in use are resident.
template <auto kCompute>
[[gnu::always_inline]] inline auto get_cached(UChar32 code_point) {
  static constinit std::array<decltype(kCompute(code_point)), kCachedCodePoints> cache{};
  const auto index = static_cast<std::size_t>(code_point);
  if (index >= cache.size()) [[unlikely]] {
    return kCompute(code_point);
  }
  if (!cache[index].is_computed()) [[unlikely]] {
    cache[index] = kCompute(code_point);
  }
  return cache[index];
}

}  // namespace connotation
