// Untrains the rows that one statement removes from one model.
#pragma once

#include <cstdint>
#include <map>

#include "extension/triggers/example_reader.hpp"

namespace connotation::triggers {

// Before a row is untrained, its counts are looked up, so that a row that was never trained takes
// nothing from the model. The exact check needs the model as the statement has changed it so far,
// which is refreshed for each row and costs several times as much as the rest.
//
// So after its first rows, a statement checks against its own snapshot, which does not change: each
// feature must have a count, and no label may lose more texts than it has. The first row that fails
// returns the statement to the exact check.
class RowUntrainer {
 public:
  // Returns false, having changed nothing, if the counts of the text are missing.
  bool try_untrain(const RowExample& example);

 private:
  bool try_untrain_under_statement_snapshot(const RowExample& example);

  std::int64_t row_count_ = 0;
  bool needs_exact_check_ = false;
  ModelConfigPtr checked_config_;  // the one that the statement's snapshot sees
  std::map<LabelId, std::int64_t> removed_text_counts_;
};

}  // namespace connotation::triggers
