#include "core/text/icu_memory.hpp"

#include <unicode/uclean.h>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "core/common/utf.hpp"

namespace connotation::detail {
namespace {

// ICU needs about 240 kB to load all its dictionaries. The reserve is never written, so it is not
// resident.
constexpr std::size_t kReserveBytes = std::size_t{1} << 20;

// The hooks serve every user of ICU in the process, some of which may have threads.
std::atomic<void*> reserve = nullptr;
std::atomic<bool> has_allocation_failed = false;

void* reallocate_block(const void* /*context*/, void* block, std::size_t size) {
  if (void* result = std::realloc(block, size)) [[likely]] {
    return result;
  }
  std::free(reserve.exchange(nullptr));
  void* result = std::realloc(block, size);
  if (result == nullptr) {
    has_allocation_failed = true;
  }
  return result;
}

void* allocate_block(const void* context, std::size_t size) {
  return reallocate_block(context, nullptr, size);
}

void free_block(const void* /*context*/, void* block) { std::free(block); }

}  // namespace

void reserve_icu_memory() {
  if (reserve == nullptr) [[unlikely]] {
    // ICU may already be in use, for collations. That is safe because the hooks and ICU's default
    // functions use the same allocator.
    UErrorCode status = U_ZERO_ERROR;
    u_setMemoryFunctions(nullptr, allocate_block, reallocate_block, free_block, &status);
    check_icu_status(status);
    has_allocation_failed = false;
    if ((reserve = std::malloc(kReserveBytes)) == nullptr) {
      throw std::bad_alloc();
    }
  }
}

void check_icu_allocations() {
  if (has_allocation_failed) [[unlikely]] {
    throw std::bad_alloc();
  }
}

}  // namespace connotation::detail
