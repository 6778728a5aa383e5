// A set of words that is built at compile time and ignores ASCII case.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/common/ranges.hpp"

namespace connotation::preprocess {

// A hash table with linear probing that stores only the 64-bit hashes of the words.
template <std::size_t kListBytes>
class WordSet {
 public:
  // A word and its separator take at least two bytes, so some slot is always empty.
  static constexpr std::size_t kSlotCount = std::bit_ceil(kListBytes / 2 + 1);

  // `list` holds the words, separated by single spaces.
  consteval WordSet(const char (&list)[kListBytes]) {
    for (std::string_view rest(list, kListBytes - 1); !rest.empty();) {
      const auto size = static_cast<std::size_t>(ranges::find(rest, ' ') - rest.begin());
      const std::uint64_t hash = hash_word(rest.substr(0, size));
      slots_[find_slot(hash)] = hash;
      rest.remove_prefix(std::min(size + 1, rest.size()));
    }
  }

  [[nodiscard]] constexpr bool contains(std::string_view word) const {
    return find(word) != std::string_view::npos;
  }

  // Returns an index below kSlotCount that identifies `word`, or std::string_view::npos.
  [[nodiscard]] constexpr std::size_t find(std::string_view word) const {
    if (word.size() > kMaxWordBytes) {
      return std::string_view::npos;
    }
    const std::size_t slot = find_slot(hash_word(word));
    return slots_[slot] != 0 ? slot : std::string_view::npos;
  }

 private:
  static constexpr std::size_t kMaxWordBytes = 32;

  // FNV-1a. Setting bit 5 of each byte folds ASCII case.
  static constexpr std::uint64_t hash_word(std::string_view word) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : word) {
      hash = (hash ^ (static_cast<unsigned char>(byte) | 0x20U)) * 0x100000001b3;
    }
    return hash;
  }

  // Returns the slot that holds `hash`, or else the empty slot where it belongs.
  [[nodiscard]] constexpr std::size_t find_slot(std::uint64_t hash) const {
    std::size_t slot = (hash ^ hash >> 32) % kSlotCount;
    while (slots_[slot] != 0 && slots_[slot] != hash) {
      slot = (slot + 1) % kSlotCount;
    }
    return slot;
  }

  std::array<std::uint64_t, kSlotCount> slots_{};
};

}  // namespace connotation::preprocess
