// Injects a failure into malloc() and its relatives, and so into operator new and ICU.
#pragma once

#include <cstddef>
#include <functional>

namespace connotation::testing_model {

// False without glibc, and under AddressSanitizer, which has its own allocator.
bool can_inject_allocation_failure();

#define SKIP_WITHOUT_ALLOCATION_FAILURES() \
  if (!can_inject_allocation_failure())    \
  GTEST_SKIP() << "needs glibc's malloc"

struct InjectionResult {
  bool has_injected;  // false if the action made too few allocations
  bool has_thrown;    // std::bad_alloc
};

// Calls `action`, and makes its allocation number `allocation_index` fail, counting from 0.
InjectionResult run_with_allocation_failure(std::size_t allocation_index,
                                            const std::function<void()>& action);

}  // namespace connotation::testing_model
