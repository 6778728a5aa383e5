// An allocator and a vector type for large tables with random access.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/common/prefetch.hpp"

namespace connotation {

// Allocates with mmap(). The memory returns to the operating system as soon as it is freed, and it
// is eligible for transparent huge pages, without which most probes would also miss the TLB.
void* map_huge_pages(std::size_t bytes);
void unmap_huge_pages(void* block, std::size_t bytes);

// Uses map_huge_pages() for blocks of 1 MB or more, and std::allocator for smaller ones.
template <typename T>
struct HugePageAllocator {
  using value_type = T;
  static constexpr std::size_t kMinMappedCount = (std::size_t{1} << 20) / sizeof(T);

  HugePageAllocator() = default;
  template <typename U>
  HugePageAllocator(const HugePageAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    return count < kMinMappedCount ? std::allocator<T>().allocate(count)
                                   : static_cast<T*>(map_huge_pages(count * sizeof(T)));
  }

  void deallocate(T* block, std::size_t count) {
    if (count < kMinMappedCount) {
      std::allocator<T>().deallocate(block, count);
    } else {
      unmap_huge_pages(block, count * sizeof(T));
    }
  }

  bool operator==(const HugePageAllocator&) const = default;
};

template <typename T>
using HugePageVector = std::vector<T, HugePageAllocator<T>>;

template <typename Vector>
std::size_t get_allocated_bytes(const Vector& vector) {
  return vector.capacity() * sizeof(typename Vector::value_type);
}

// Maps `key` uniformly to [0, size), preserving order (Lemire's multiply-shift range reduction).
inline std::size_t map_hash_to_range(std::uint64_t key, std::size_t size) {
  return static_cast<std::size_t>(static_cast<unsigned __int128>(key) * size >> 64);
}

}  // namespace connotation
