#include "extension/pg/memory_context.hpp"

namespace connotation::pg {

TempMemoryContext::TempMemoryContext()
    : context_(call([] {
        return AllocSetContextCreate(CurrentMemoryContext, "connotation", ALLOCSET_DEFAULT_SIZES);
      })),
      previous_context_(MemoryContextSwitchTo(context_)) {}

// During stack unwinding the context is left for its parent to delete, because the transaction
// abort may still access its contents.
TempMemoryContext::~TempMemoryContext() {
  MemoryContextSwitchTo(previous_context_);
  if (std::uncaught_exceptions() == 0) {
    MemoryContextDelete(context_);
  }
}

}  // namespace connotation::pg
