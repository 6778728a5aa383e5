#include "core/common/huge_page_allocator.hpp"

#include <sys/mman.h>

#include <new>

namespace connotation {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

std::size_t round_up_to_huge_page(std::size_t bytes) {
  return (bytes + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes;
}

}  // namespace

// The kernel backs only aligned ranges with huge pages, so this maps one extra huge page and unmaps
// the unaligned head and tail.
void* map_huge_pages(std::size_t bytes) {
  const std::size_t size = round_up_to_huge_page(bytes);
  void* const mapped =
      mmap(nullptr, size + kHugePageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (mapped == MAP_FAILED) {
    throw std::bad_alloc();
  }
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t padding = round_up_to_huge_page(address) - address;
  char* const block = static_cast<char*>(mapped) + padding;
  if (padding > 0) {
    munmap(mapped, padding);
  }
  munmap(block + size, kHugePageBytes - padding);
#ifdef MADV_HUGEPAGE
  madvise(block, bytes, MADV_HUGEPAGE);
#endif
  return block;
}

void unmap_huge_pages(void* block, std::size_t bytes) {
  munmap(block, round_up_to_huge_page(bytes));
}

}  // namespace connotation
