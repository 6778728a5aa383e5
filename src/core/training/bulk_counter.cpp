#include "core/training/bulk_counter.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/format/merge_policy.hpp"

namespace connotation {
namespace {

class RunInMemory final : public SpilledRun {
 public:
  explicit RunInMemory(EntryStream& entries) : run_(entries) {}

  [[nodiscard]] std::uint64_t get_encoded_bytes() const override { return run_.size().bytes; }
  [[nodiscard]] EntryStreamPtr entries() const override { return run_.entries(); }

 private:
  SortedRun run_;
};

template <typename T>
void move_to_end(std::vector<T>& source, std::vector<T>& destination) {
  std::move(source.begin(), source.end(), std::back_inserter(destination));
  source.clear();
}

}  // namespace

std::unique_ptr<SpilledRun> make_run_in_memory(EntryStream& entries) {
  return std::make_unique<RunInMemory>(entries);
}

BulkCounter::BulkCounter(const ModelConfigPtr& config, SpillPolicy policy)
    : policy_(std::move(policy)), accumulator_(config), totals_(accumulator_.totals()) {}

void BulkCounter::add(std::string_view text, const LabelList& labels, ScoringState& state) {
  accumulator_.add_deferring_subwords({text, labels}, state);
  spill_if_full();
}

void BulkCounter::add(BulkCounter& other) {
  totals_.add(other.totals());
  if (other.accumulator_.counts().estimate_encoded_bytes() > 0) {
    sorted_runs_.emplace_back(*other.accumulator_.counts().drain());
  }
  move_to_end(other.sorted_runs_, sorted_runs_);
  move_to_end(other.spilled_runs_, spilled_runs_);
  spill_if_full();
}

void BulkCounter::add(const Totals& totals, EntryStream& entries, SpilledRuns runs) {
  totals_.add(totals);
  sorted_runs_.emplace_back(entries);
  move_to_end(runs, spilled_runs_);
  spill_if_full();
}

void BulkCounter::spill_if_full() {
  if (get_memory_bytes() > policy_.max_memory_bytes) {
    spill();
  }
}

// Also merges in earlier runs, so that their number stays logarithmic.
void BulkCounter::spill() {
  std::sort(spilled_runs_.begin(), spilled_runs_.end(), [](const auto& a, const auto& b) {
    return a->get_encoded_bytes() < b->get_encoded_bytes();
  });
  std::vector<std::uint64_t> sizes(spilled_runs_.size());
  std::transform(spilled_runs_.begin(), spilled_runs_.end(), sizes.begin(),
                 std::mem_fn(&SpilledRun::get_encoded_bytes));
  const auto merged_end =
      spilled_runs_.begin() +
      static_cast<std::ptrdiff_t>(count_temporary_segments_to_merge(
          sizes, get_sorted_run_bytes() + accumulator_.counts().estimate_encoded_bytes()));
  std::vector<EntryStreamPtr> streams;
  streams.push_back(take_unspilled_entries());
  std::transform(spilled_runs_.begin(), merged_end, std::back_inserter(streams),
                 std::mem_fn(&SpilledRun::entries));
  std::unique_ptr<SpilledRun> run = policy_.write_run(*merge_streams(std::move(streams)));
  sorted_runs_.clear();
  spilled_runs_.erase(spilled_runs_.begin(), merged_end);
  spilled_runs_.push_back(std::move(run));
}

const Totals& BulkCounter::totals() {
  totals_.add(accumulator_.take_totals());
  return totals_;
}

EntryStreamPtr BulkCounter::entries() {
  if (accumulator_.counts().estimate_encoded_bytes() > 0) {
    sorted_runs_.emplace_back(*accumulator_.counts().drain());
  }
  std::vector<EntryStreamPtr> streams;
  std::transform(sorted_runs_.begin(), sorted_runs_.end(), std::back_inserter(streams),
                 std::mem_fn(&SortedRun::entries));
  std::transform(spilled_runs_.begin(), spilled_runs_.end(), std::back_inserter(streams),
                 std::mem_fn(&SpilledRun::entries));
  return merge_streams(std::move(streams));
}

EntryStreamPtr BulkCounter::take_unspilled_entries() {
  std::vector<EntryStreamPtr> streams;
  if (accumulator_.counts().estimate_encoded_bytes() > 0) {
    streams.push_back(accumulator_.counts().drain());
  }
  std::transform(sorted_runs_.begin(), sorted_runs_.end(), std::back_inserter(streams),
                 std::mem_fn(&SortedRun::entries));
  return merge_streams(std::move(streams));
}

std::uint64_t BulkCounter::get_sorted_run_bytes() const {
  std::uint64_t bytes = 0;
  for (const SortedRun& run : sorted_runs_) {
    bytes += run.size().bytes;
  }
  return bytes;
}

std::uint64_t BulkCounter::estimate_encoded_bytes() const {
  std::uint64_t bytes = get_sorted_run_bytes() + accumulator_.estimate_encoded_bytes();
  for (const std::unique_ptr<SpilledRun>& run : spilled_runs_) {
    bytes += run->get_encoded_bytes();
  }
  return bytes;
}

std::size_t BulkCounter::get_memory_bytes() const {
  return accumulator_.get_memory_bytes() + get_sorted_run_bytes();
}

}  // namespace connotation
