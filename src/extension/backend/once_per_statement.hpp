// Limits an action, such as a warning, to once per top-level statement.
#pragma once

#include <utility>

#include "extension/pg/postgres.hpp"

namespace connotation::backend {

// Identifies the client's current statement, including the statements nested in it.
inline TimestampTz get_statement_id() { return GetCurrentStatementStartTimestamp(); }

class OncePerStatement {
 public:
  // Returns true on the first call in each statement.
  bool try_claim() {
    return std::exchange(last_statement_, get_statement_id()) != get_statement_id();
  }

 private:
  TimestampTz last_statement_ = 0;
};

}  // namespace connotation::backend
