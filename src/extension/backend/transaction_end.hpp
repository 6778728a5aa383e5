// Recognizes the last callback of a transaction.
#pragma once

#include "extension/pg/postgres.hpp"

namespace connotation::backend {

inline bool has_transaction_ended(XactEvent event) {
  return event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE;
}

}  // namespace connotation::backend
