// Keeps allocation failures away from ICU.
//
// ICU does not recover from them. Its break iterators have no status to report one in, and return
// text unsplit. A failure during the first use of some data is remembered until the process exits.
//
// call_icu() therefore allocates a reserve first, and throws if it cannot. If malloc() then fails
// inside ICU, an allocation hook frees the reserve and retries, as a std::new_handler would.
#pragma once

#include <type_traits>

namespace connotation {
namespace detail {

void reserve_icu_memory();
void check_icu_allocations();

}  // namespace detail

// Returns body(), which may call ICU functions that allocate. Throws std::bad_alloc before the call
// if there is no reserve, and after it if ICU saw a failure despite the reserve.
template <typename Body>
auto call_icu(Body&& body) {
  detail::reserve_icu_memory();
  if constexpr (std::is_void_v<decltype(body())>) {
    body();
    detail::check_icu_allocations();
  } else {
    auto result = body();
    detail::check_icu_allocations();
    return result;
  }
}

}  // namespace connotation
