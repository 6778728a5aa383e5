// Recovery from an Error without a subtransaction, which a parallel query cannot start.
#pragma once

#include <functional>
#include <optional>

#include "core/common/error.hpp"

namespace connotation::pg {

// Calls `body`, and returns the Error that it throws, if any. It then releases the relations, scans
// and buffer pins that `body` left open. A PostgresError is not recoverable, and propagates.
//
// `body` must only read: nothing is rolled back. It must not push a snapshot or connect to SPI, and
// no resource that it acquires may outlive it.
std::optional<Error> run_recoverable(const std::function<void()>& body);

}  // namespace connotation::pg
