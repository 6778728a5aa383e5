// The value in which the aggregate connotation_count passes counts from parallel workers to their
// leader, and from there to connotation_train_from. Unlike an export, it has no size limit, because
// it refers to spilled runs by name:
//
//   varint run count, a reference to each run, an export of the totals and the remaining counts
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "core/classifier/export_format.hpp"
#include "core/training/bulk_counter.hpp"

namespace connotation::operations {

// Consumes `counter`, which must have backend::make_spill_policy().
void write_partial_counts(BulkCounter& counter, const std::function<void(std::string_view)>& sink);

struct PartialCounts {
  SpilledRuns runs;
  ExportReader remainder;
};

// `bytes` must come from write_partial_counts() in this statement, and outlive the result. They can
// be read only once.
PartialCounts read_partial_counts(std::string_view bytes);

// While one exists, the aggregate's final function in this process moves its counter here and
// returns an empty value, which saves encoding and copying the counts. Receivers nest.
class CounterReceiver {
 public:
  CounterReceiver();
  CounterReceiver(const CounterReceiver&) = delete;
  CounterReceiver& operator=(const CounterReceiver&) = delete;
  ~CounterReceiver();

  // Moves from `counter` to the innermost receiver. Returns false if there is none.
  static bool try_send(BulkCounter& counter);

  // The last counter that was sent. Throws if there is none.
  [[nodiscard]] BulkCounter& get_counter();

 private:
  CounterReceiver* outer_;
  std::optional<BulkCounter> counter_;
};

}  // namespace connotation::operations
