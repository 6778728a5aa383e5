#include "unit/support/allocation_failure.hpp"

#include <cerrno>
#include <cstdlib>
#include <new>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER
#endif
#endif

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(HAS_ADDRESS_SANITIZER)
#define INTERPOSES_MALLOC
#endif

namespace {

// The allocation that decrements this to 0 fails.
std::size_t failure_countdown = 0;

}  // namespace

#ifdef INTERPOSES_MALLOC

static bool should_fail() {
  if (failure_countdown == 0 || --failure_countdown > 0) {
    return false;
  }
  errno = ENOMEM;
  return true;
}

extern "C" {

void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t nmemb, std::size_t size);
void* __libc_realloc(void* ptr, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

[[gnu::visibility("default")]] void* malloc(std::size_t size) noexcept {
  return should_fail() ? nullptr : __libc_malloc(size);
}

[[gnu::visibility("default")]] void* calloc(std::size_t nmemb, std::size_t size) noexcept {
  return should_fail() ? nullptr : __libc_calloc(nmemb, size);
}

[[gnu::visibility("default")]] void* realloc(void* ptr, std::size_t size) noexcept {
  return should_fail() ? nullptr : __libc_realloc(ptr, size);
}

[[gnu::visibility("default")]] void* aligned_alloc(std::size_t alignment,
                                                   std::size_t size) noexcept {
  return should_fail() ? nullptr : __libc_memalign(alignment, size);
}
}

#endif

namespace connotation::testing_model {

bool can_inject_allocation_failure() {
#ifdef INTERPOSES_MALLOC
  return true;
#else
  return false;
#endif
}

InjectionResult run_with_allocation_failure(std::size_t allocation_index,
                                            const std::function<void()>& action) {
  bool has_thrown = false;
  failure_countdown = allocation_index + 1;
  try {
    action();
  } catch (const std::bad_alloc&) {
    has_thrown = true;
  } catch (...) {
    failure_countdown = 0;
    throw;
  }
  const bool has_injected = failure_countdown == 0;
  failure_countdown = 0;
  return {has_injected, has_thrown};
}

}  // namespace connotation::testing_model
