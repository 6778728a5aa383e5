// RAII wrappers for memory contexts, and C++ objects owned by a memory context.
#pragma once

#include <utility>

#include "extension/pg/error_boundary.hpp"

namespace connotation::pg {

// Makes `context` the current memory context for a scope.
class MemoryContextScope {
 public:
  explicit MemoryContextScope(MemoryContext context)
      : previous_context_(MemoryContextSwitchTo(context)) {}
  MemoryContextScope(const MemoryContextScope&) = delete;
  MemoryContextScope& operator=(const MemoryContextScope&) = delete;
  ~MemoryContextScope() { MemoryContextSwitchTo(previous_context_); }

 private:
  MemoryContext previous_context_;
};

// Creates a child of the current memory context and makes it current for a scope. Its allocations
// are freed by reset() and at the end of the scope.
class TempMemoryContext {
 public:
  TempMemoryContext();
  TempMemoryContext(const TempMemoryContext&) = delete;
  TempMemoryContext& operator=(const TempMemoryContext&) = delete;
  ~TempMemoryContext();

  void reset() { MemoryContextReset(context_); }

 private:
  MemoryContext context_;
  MemoryContext previous_context_;
};

// Constructs a T on the C++ heap, which is destroyed when `context` is reset or deleted.
template <typename T, typename... Arguments>
T* make_in_context(MemoryContext context, Arguments&&... arguments) {
  auto* callback = static_cast<MemoryContextCallback*>(
      call([&] { return MemoryContextAlloc(context, sizeof(MemoryContextCallback)); }));
  T* object = new T(std::forward<Arguments>(arguments)...);
  callback->arg = object;
  callback->func = [](void* pointer) { delete static_cast<T*>(pointer); };
  MemoryContextRegisterResetCallback(context, callback);
  return object;
}

}  // namespace connotation::pg
