// The interface between connotation_backfill and the auto-label trigger.
#pragma once

#include <string>

#include "extension/pg/error_boundary.hpp"

namespace connotation::triggers {

// Within its scope, the next UPDATE that fires the trigger for `label_column` of `table` is a
// backfill. The trigger then labels the rows that have no label and, with `relabel`, those whose
// label is the model's. It skips every row that would not change.
class BackfillScope {
 public:
  BackfillScope(Oid table, std::string label_column, bool relabel);
  BackfillScope(const BackfillScope&) = delete;
  BackfillScope& operator=(const BackfillScope&) = delete;
  ~BackfillScope();

  // Returns the scope that applies to the trigger, at most once, or null.
  static const BackfillScope* claim(Oid table, const std::string& label_column);

  [[nodiscard]] bool should_relabel() const { return relabel_; }

 private:
  Oid table_;
  std::string label_column_;
  bool relabel_;
};

}  // namespace connotation::triggers
