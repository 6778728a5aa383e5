// Labels the existing rows of a table, in a transaction for each batch.
#pragma once

#include <cstdint>
#include <string>

#include "extension/pg/error_boundary.hpp"

namespace connotation::triggers {

struct BackfillOptions {
  Oid relation;
  std::string label_column;
  std::int32_t batch_size;
  bool relabel;
};

// The caller must be a procedure that may commit.
void backfill_labels(const BackfillOptions& options);

}  // namespace connotation::triggers
