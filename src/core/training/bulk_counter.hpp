// Counts any number of texts, as an external hash aggregate: whenever the counts exceed the memory
// limit, they are spilled as a sorted run, and reading merges the runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "core/format/sorted_run.hpp"
#include "core/training/count_accumulator.hpp"

namespace connotation {

class SpilledRun {
 public:
  virtual ~SpilledRun() = default;

  [[nodiscard]] virtual std::uint64_t get_encoded_bytes() const = 0;

  // The run must outlive the stream.
  [[nodiscard]] virtual EntryStreamPtr entries() const = 0;
};

using SpilledRuns = std::vector<std::unique_ptr<SpilledRun>>;

// Returns a run that stays in memory, where it is about a third of the size of the hash table.
std::unique_ptr<SpilledRun> make_run_in_memory(EntryStream& entries);

inline constexpr std::size_t kDefaultCountingBytes = std::size_t{256} << 20;

struct SpillPolicy {
  std::size_t max_memory_bytes = kDefaultCountingBytes;
  std::function<std::unique_ptr<SpilledRun>(EntryStream&)> write_run = make_run_in_memory;
};

class BulkCounter {
 public:
  explicit BulkCounter(const ModelConfigPtr& config, SpillPolicy policy = {});

  [[nodiscard]] const ModelConfig& config() const { return accumulator_.config(); }

  void add(std::string_view text, const LabelList& labels, ScoringState& state);

  // Moves the counts out of `other`, which must count for the same model.
  void add(BulkCounter& other);

  // Adds counts that are divided between `entries` and `runs`.
  void add(const Totals& totals, EntryStream& entries, SpilledRuns runs = {});

  // Spills the counts that are in memory.
  void spill();

  // These are not const because they move data out of the accumulator. The counts do not change.
  const Totals& totals();
  EntryStreamPtr entries();  // valid until the next add()

  [[nodiscard]] std::uint64_t estimate_encoded_bytes() const;
  [[nodiscard]] std::size_t get_memory_bytes() const;

  // The two parts of the counts, for a caller that reads them only once. The counter must outlive
  // the stream, and cannot be used again.
  EntryStreamPtr take_unspilled_entries();
  SpilledRuns take_spilled_runs() { return std::move(spilled_runs_); }

 private:
  void spill_if_full();
  [[nodiscard]] std::uint64_t get_sorted_run_bytes() const;

  SpillPolicy policy_;
  CountAccumulator accumulator_;
  std::vector<SortedRun> sorted_runs_;
  SpilledRuns spilled_runs_;
  Totals totals_;  // excludes those that `accumulator_` still has
};

}  // namespace connotation
