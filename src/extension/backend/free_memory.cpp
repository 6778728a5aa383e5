#include "extension/backend/free_memory.hpp"

#include "extension/backend/transaction_end.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace connotation::backend {
namespace {

// Counting this much text can leave megabytes of free memory.
constexpr std::size_t kLargeTransactionBytes = 256 << 10;

std::size_t counted_bytes = 0;

// An abort frees some memory only after its callbacks, so the next transaction tries again.
void release_after_large_transaction(XactEvent event, void* /*argument*/) {
  if (!has_transaction_ended(event)) {
    return;
  }
  if (counted_bytes >= kLargeTransactionBytes) {
    release_free_memory();
  }
  counted_bytes = event == XACT_EVENT_ABORT ? counted_bytes : 0;
}

}  // namespace

void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void record_counted_bytes(std::size_t bytes) { counted_bytes += bytes; }

void register_free_memory_callback() {
  RegisterXactCallback(release_after_large_transaction, nullptr);
}

}  // namespace connotation::backend
