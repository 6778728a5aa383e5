// Cancellation of long loops, without a dependency on PostgreSQL.
#pragma once

#include <algorithm>
#include <cstddef>

namespace connotation {

// Throws if the operation is cancelled. The extension installs its own hook when it is loaded.
inline void (*check_interrupt)() = [] {};

inline constexpr std::size_t kIterationsPerCheck = 8192;

// Calls check_interrupt() once per kIterationsPerCheck values of `iteration`. For loops whose
// iterations take well under a microsecond.
inline void check_interrupt_at(std::size_t iteration) {
  if (iteration % kIterationsPerCheck == kIterationsPerCheck - 1) [[unlikely]] {
    check_interrupt();
  }
}

// Calls body(i) for each i in [0, count). The interrupt check is outside the inner loop, where a
// call would force register spills.
template <typename Body>
void for_each_index(std::size_t count, Body body) {
  for (std::size_t i = 0; i < count;) {
    if (i > 0) [[unlikely]] {
      check_interrupt();
    }
    for (const std::size_t end = std::min(i + kIterationsPerCheck, count); i < end; ++i) {
      body(i);
    }
  }
}

}  // namespace connotation
