// Keeps the rows of a data-only restore, which runs with the triggers in place, from being counted
// twice.
//
// A trigger cannot see whether the dump includes a model, so it infers that for each model. If the
// dump has the counts before the rows, the model has more texts than its tables. If it has them
// after the rows, the model is still empty.
#pragma once

#include <map>
#include <string>

#include "extension/storage/model_lock.hpp"
#include "extension/triggers/trigger_data.hpp"

namespace connotation::triggers {

// Decides for the rows that one statement inserts into one table.
class RestoreFilter {
 public:
  explicit RestoreFilter(const TriggerData& event);

  // Whether the dump has the counts of the next row of this model.
  bool should_skip_row(const storage::ModelLock& lock);

  // Discards what earlier statements of the session found, after a write that is not a restore.
  static void reset_session_state();

 private:
  [[nodiscard]] bool does_dump_include_model(const storage::ModelLock& lock) const;

  InstalledTrigger trigger_;
  std::map<std::string, bool> is_skipped_by_model_;
};

}  // namespace connotation::triggers
