// Detects a transaction snapshot that is too old for a change to a model.
#pragma once

#include <functional>
#include <string_view>

#include "core/common/message_format.hpp"
#include "extension/pg/snapshot.hpp"

namespace connotation::storage {

[[noreturn]] inline void throw_concurrent_change(std::string_view model_name,
                                                 SourceLocation location = {}) {
  throw Error(
      ErrorCode::concurrent_change,
      "could not serialize access due to a concurrent change of model " + quote_value(model_name),
      "The transaction might succeed if retried.", {}, location);
}

// Returns read() under a new statement snapshot. At REPEATABLE READ and above, it first calls
// read() under the latest snapshot, and throws SQLSTATE 40001 unless is_compatible(latest, result).
template <typename Read, typename IsCompatible = std::equal_to<>>
auto read_checking_latest(std::string_view model_name, Read read, IsCompatible is_compatible = {}) {
  const auto read_under = [&](pg::ActiveSnapshotScope::Source source) {
    const pg::ActiveSnapshotScope snapshot(source);
    return read();
  };
  if (!IsolationUsesXactSnapshot()) {
    return read_under(pg::ActiveSnapshotScope::statement);
  }
  const auto latest = read_under(pg::ActiveSnapshotScope::latest);
  auto result = read_under(pg::ActiveSnapshotScope::statement);
  if (!is_compatible(latest, result)) {
    throw_concurrent_change(model_name);
  }
  return result;
}

}  // namespace connotation::storage
