// A lossy hash table from a word's key to its weights, over slots that its user owns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/common/float4.hpp"

namespace connotation {

// The header of a cache entry. One float per label follows it in memory, padded to whole Float4s.
struct alignas(Float4) WeightCacheEntry {
  std::uint64_t tag;  // the epoch; in the word cache, the epoch XOR the key
  float norm_term;
  float support;

  [[nodiscard]] const Float4* label_weights() const {
    return reinterpret_cast<const Float4*>(this + 1);
  }
  [[nodiscard]] Float4* label_weights() { return reinterpret_cast<Float4*>(this + 1); }
};

static_assert(sizeof(WeightCacheEntry) == sizeof(Float4));

// Odd, so that epochs do not repeat, and with well-mixed bits, so that `key ^ epoch` is a usable
// tag.
inline constexpr std::uint64_t kEpochStep = 0xd1342543de82ef95;

// Open addressing with at most kMaxProbes probes, at the indexes `key ^ 0`, `key ^ 1` and so on.
// With up to kFloat4Lanes labels, the first two slots share a cache line.
struct WordCacheView {
  static constexpr std::uint64_t kMaxProbes = 4;

  WeightCacheEntry* slots;
  std::size_t slot_count;  // a power of two
  std::size_t slot_bytes;

  [[nodiscard]] WeightCacheEntry* get_home_slot(std::uint64_t key) const {
    return reinterpret_cast<WeightCacheEntry*>(reinterpret_cast<char*>(slots) +
                                               (key & (slot_count - 1)) * slot_bytes);
  }

  // Returns the slot that holds `key`, or else the slot to store it in. Words seen earlier are
  // probably more frequent, so only the last probe evicts an entry.
  [[nodiscard]] WeightCacheEntry* find(std::uint64_t key, std::uint64_t epoch) const {
    // Which of the first two slots has the key is unpredictable, so that is not a branch.
    WeightCacheEntry* slot =
        get_home_slot(key ^ std::uint64_t{get_home_slot(key)->tag != (key ^ epoch)});
    if (slot->tag == (key ^ epoch)) [[likely]] {
      return slot;
    }
    for (std::uint64_t i = 0; i < kMaxProbes; ++i) {
      slot = get_home_slot(key ^ i);
      if (slot->tag == (key ^ epoch) || !is_occupied(*slot, key, epoch)) {
        break;
      }
    }
    return slot;
  }

  // Rehashes the entries of `other`. Those of earlier epochs are dropped, except for the few whose
  // tag happens to fit their slot; they match no key.
  void insert_all(const WordCacheView& other, std::uint64_t epoch) const {
    for (std::size_t index = 0; index < other.slot_count; ++index) {
      const WeightCacheEntry* const entry = other.get_home_slot(index);
      if (entry->tag != 0 && other.is_occupied(*entry, index, epoch)) {
        std::copy_n(entry, slot_bytes / sizeof *entry, find(entry->tag ^ epoch, epoch));
      }
    }
  }

  // Whether `slot`, which is one of those probed for `key`, has an entry of this `epoch`.
  [[nodiscard]] bool is_occupied(const WeightCacheEntry& slot, std::uint64_t key,
                                 std::uint64_t epoch) const {
    return ((slot.tag ^ epoch ^ key) & (slot_count - 1)) < kMaxProbes;
  }
};

}  // namespace connotation
