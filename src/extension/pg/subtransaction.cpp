#include "extension/pg/subtransaction.hpp"

#include "extension/pg/error_boundary.hpp"

namespace connotation::pg {

bool try_in_subtransaction(const std::function<void()>& body, bool (*is_expected)(int sqlstate)) {
  return call([&] {
    MemoryContext const memory_context = CurrentMemoryContext;
    ResourceOwner const resource_owner = CurrentResourceOwner;
    ErrorData* volatile error = nullptr;
    BeginInternalSubTransaction(nullptr);
    MemoryContextSwitchTo(memory_context);
    PG_TRY();
    {
      enter(body);
      ReleaseCurrentSubTransaction();
    }
    PG_CATCH();
    {
      MemoryContextSwitchTo(memory_context);
      error = CopyErrorData();
      FlushErrorState();
      RollbackAndReleaseCurrentSubTransaction();
    }
    PG_END_TRY();
    MemoryContextSwitchTo(memory_context);
    CurrentResourceOwner = resource_owner;
    if (error != nullptr && !is_expected(error->sqlerrcode)) {
      ReThrowError(error);
    }
    return error == nullptr;
  });
}

}  // namespace connotation::pg
