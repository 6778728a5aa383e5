// A library for LD_PRELOAD that makes one allocation of a backend fail. It needs glibc.
//
// So that it needs no PostgreSQL headers, it communicates through the variables of two parameters
// that only affect large joins:
//
//   geqo_generations  a countdown; the allocation that decrements it to 0 fails
//   geqo_pool_size    the number of failures so far
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Weak, because pg_ctl preloads this library too.
extern int Geqo_generations __attribute__((weak));
extern int Geqo_pool_size __attribute__((weak));
extern volatile uint32_t InterruptHoldoffCount __attribute__((weak));

extern void* __libc_malloc(size_t size);
extern void* __libc_calloc(size_t count, size_t size);
extern void* __libc_realloc(void* block, size_t size);
extern void* __libc_memalign(size_t alignment, size_t size);

// PostgreSQL holds interrupts where it cannot recover from an error, as in the middle of a commit.
static bool should_fail(void) {
  if (&Geqo_generations == NULL || Geqo_generations == 0 || InterruptHoldoffCount > 0 ||
      --Geqo_generations > 0) {
    return false;
  }
  ++Geqo_pool_size;
  errno = ENOMEM;
  return true;
}

void* malloc(size_t size) { return should_fail() ? NULL : __libc_malloc(size); }

void* calloc(size_t count, size_t size) {
  return should_fail() ? NULL : __libc_calloc(count, size);
}

void* realloc(void* block, size_t size) {
  return should_fail() ? NULL : __libc_realloc(block, size);
}

void* aligned_alloc(size_t alignment, size_t size) {
  return should_fail() ? NULL : __libc_memalign(alignment, size);
}
