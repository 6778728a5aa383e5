// Software prefetch. A prefetch never faults, so the address need not be valid.
#pragma once

#include <cstddef>
#include <cstdint>

namespace connotation {

// The empty asm keeps GCC from treating a caller that only prefetches as pure and removing calls to
// it.
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// Prefetches the bytes at offsets [begin, end) from `address`.
inline void prefetch_lines(const void* address, std::ptrdiff_t begin, std::ptrdiff_t end) {
  constexpr std::ptrdiff_t kCacheLineBytes = 64;
  for (; begin < end; begin += kCacheLineBytes) {
    prefetch_line(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(address) + begin));
  }
}

}  // namespace connotation
