// The range algorithms that the code uses. Write ranges:: instead of std::ranges::, which libc++ 14
// lacks. `projection` is as in the standard.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <version>

namespace connotation {

#if !defined(_LIBCPP_VERSION) || _LIBCPP_VERSION >= 160000

namespace ranges = std::ranges;

#else

namespace ranges {

constexpr bool all_of(const auto& range, auto predicate) {
  return std::all_of(std::begin(range), std::end(range), predicate);
}

constexpr bool any_of(const auto& range, auto predicate) {
  return std::any_of(std::begin(range), std::end(range), predicate);
}

constexpr auto count(const auto& range, const auto& value) {
  return std::count(std::begin(range), std::end(range), value);
}

constexpr auto count_if(const auto& range, auto predicate) {
  return std::count_if(std::begin(range), std::end(range),
                       [&](const auto& element) { return std::invoke(predicate, element); });
}

template <typename Projection = std::identity>
constexpr auto find(auto&& range, const auto& value, Projection projection = {}) {
  return std::find_if(std::begin(range), std::end(range), [&](const auto& element) {
    return std::invoke(projection, element) == value;
  });
}

constexpr bool lexicographical_compare(const auto& a, const auto& b) {
  return std::lexicographical_compare(std::begin(a), std::end(a), std::begin(b), std::end(b));
}

constexpr void replace(auto&& range, const auto& old_value, const auto& new_value) {
  std::replace(std::begin(range), std::end(range), old_value, new_value);
}

constexpr void transform(const auto& range, auto output, auto operation) {
  std::transform(std::begin(range), std::end(range), output, operation);
}

}  // namespace ranges

#endif

}  // namespace connotation
