// The four access levels.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace connotation::access {

// In the order of the first four columns of connotation_access.
enum class AccessLevel : std::uint8_t { classify, inspect, train, manage };

inline constexpr std::array kAccessLevels{AccessLevel::classify, AccessLevel::inspect,
                                          AccessLevel::train, AccessLevel::manage};

constexpr std::string_view get_level_name(AccessLevel level) {
  constexpr std::array<std::string_view, kAccessLevels.size()> kNames{"classify", "inspect",
                                                                      "train", "manage"};
  return kNames[static_cast<std::size_t>(level)];
}

// A set of levels, with one bit for each.
using AccessMask = unsigned;

constexpr AccessMask to_mask(AccessLevel level) { return 1U << static_cast<unsigned>(level); }

// `manage` includes every level, and every level includes `classify`.
constexpr bool includes_level(AccessMask granted, AccessLevel required) {
  return required == AccessLevel::classify
             ? granted != 0
             : (granted & (to_mask(required) | to_mask(AccessLevel::manage))) != 0;
}

}  // namespace connotation::access
