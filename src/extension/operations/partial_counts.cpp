#include "extension/operations/partial_counts.hpp"

#include <utility>

#include "extension/backend/spill_file.hpp"

namespace connotation::operations {
namespace {

// Keeps the export well within its size limit, whatever connotation.train_memory is.
constexpr std::size_t kMaxUnspilledBytes = std::size_t{512} << 20;

CounterReceiver* innermost_receiver = nullptr;

}  // namespace

void write_partial_counts(BulkCounter& counter, const std::function<void(std::string_view)>& sink) {
  if (counter.get_memory_bytes() > kMaxUnspilledBytes) {
    counter.spill();
  }
  SpilledRuns runs = counter.take_spilled_runs();
  std::string references;
  write_varint(references, runs.size());
  for (std::unique_ptr<SpilledRun>& run : runs) {
    backend::transfer_spilled_run(std::move(run), references);
  }
  sink(references);
  write_export(counter.config().settings(), counter.totals(), *counter.take_unspilled_entries(),
               sink);
}

PartialCounts read_partial_counts(std::string_view bytes) {
  ByteReader reader(bytes);
  SpilledRuns runs(reader.read_count(bytes.size()));
  for (std::unique_ptr<SpilledRun>& run : runs) {
    run = backend::receive_spilled_run(reader);
  }
  return {std::move(runs), ExportReader(reader.rest())};
}

CounterReceiver::CounterReceiver() : outer_(std::exchange(innermost_receiver, this)) {}

CounterReceiver::~CounterReceiver() { innermost_receiver = outer_; }

bool CounterReceiver::try_send(BulkCounter& counter) {
  if (innermost_receiver == nullptr) {
    return false;
  }
  innermost_receiver->counter_.emplace(std::move(counter));
  return true;
}

BulkCounter& CounterReceiver::get_counter() {
  if (!counter_) {
    throw Error(ErrorCode::internal, "connotation_count returned no counts");
  }
  return *counter_;
}

}  // namespace connotation::operations
