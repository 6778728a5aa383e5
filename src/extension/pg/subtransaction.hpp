// Recovery from an expected error.
#pragma once

#include <functional>

namespace connotation::pg {

// Calls `body` in a subtransaction. If it fails with an SQLSTATE for which `is_expected` returns
// true, rolls the subtransaction back and returns false. Any other error propagates.
bool try_in_subtransaction(const std::function<void()>& body, bool (*is_expected)(int sqlstate));

}  // namespace connotation::pg
