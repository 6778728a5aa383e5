// A register-blocked Bloom filter of feature keys: all four bits of a key are in one 64-bit word.
// At one byte per key, the false positive rate is about 3%.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/common/huge_page_allocator.hpp"

namespace connotation {

class BloomFilter {
 public:
  explicit BloomFilter(std::size_t key_count)
      : words_(estimate_memory(key_count) / sizeof(std::uint64_t)) {}

  void add(std::uint64_t key) {
    words_[map_hash_to_range(key, words_.size())] |= make_bit_mask(key);
  }

  [[nodiscard]] bool may_contain(std::uint64_t key) const {
    return (make_bit_mask(key) & ~words_[map_hash_to_range(key, words_.size())]) == 0;
  }

  [[nodiscard]] std::size_t get_memory_bytes() const { return get_allocated_bytes(words_); }
  static std::size_t estimate_memory(std::size_t key_count) {
    return key_count + sizeof(std::uint64_t);
  }

 private:
  // `key` is already a hash. Its high bits select the word and its low 24 bits select the four
  // bits.
  static std::uint64_t make_bit_mask(std::uint64_t key) {
    const auto bit = [&](int field) { return std::uint64_t{1} << ((key >> (6 * field)) % 64); };
    return bit(0) | bit(1) | bit(2) | bit(3);
  }

  HugePageVector<std::uint64_t> words_;
};

}  // namespace connotation
