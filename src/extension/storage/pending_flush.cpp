#include "extension/storage/pending_flush.hpp"

#include <iterator>
#include <map>

#include "extension/backend/free_memory.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/backend/training_gucs.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/erasure.hpp"
#include "extension/storage/extension_oids.hpp"
#include "extension/storage/pending_table.hpp"
#include "extension/storage/segment_merge.hpp"
#include "extension/storage/settings_table.hpp"
#include "extension/storage/staging_truncate.hpp"

namespace connotation::storage {
namespace {

// Counting a byte of text takes at most about this much memory, in a flush or in a reader.
constexpr std::size_t kMemoryPerTextByte = 32;
constexpr std::size_t kRowOverheadBytes = 32;

// Per transaction and model. A rollback to a savepoint does not restore it, so it only decides when
// to flush; the visible pending rows decide what is flushed.
struct PendingState {
  ModelLock lock;

  // The origin of the rows from each sequence number on. Numbers are never reused, so this stays
  // right after a rollback.
  std::map<std::int64_t, CountOrigin> origins;

  std::size_t pending_bytes = 0;
  bool has_reached_threshold = false;
};

using PendingStates = std::map<std::string, PendingState, std::less<>>;

PendingStates& get_pending_states() {
  static PendingStates& states = *new PendingStates;
  return states;
}

void count_update(const ModelLock& lock, const TrainingUpdate& update,
                  CountAccumulator& accumulator) {
  if (update.count_delta > 0) {
    accumulator.add_deferring_subwords(update, backend::get_scoring_state());
    return;
  }
  const std::span<const Feature> features =
      accumulator.add(update, backend::get_scoring_state()).features;
  FeatureKeySet& untrained_keys = schedule_erasure(lock);
  for (const Feature& feature : features) {
    untrained_keys.add(feature.key);
  }
}

// Counts and deletes the model's pending rows and flush marker. Returns a sum for each origin that
// the transaction has used, or none if there is no row, as when the subtransaction that wrote the
// rows was rolled back.
std::map<CountOrigin, CountAccumulator> take_pending_counts(const PendingState& state) {
  const ModelLock& lock = state.lock;
  std::map<CountOrigin, CountAccumulator> accumulators;
  PendingScan scan(lock.model_name(), SnapshotSelf, RowExclusiveLock);
  bool has_update = scan.next();
  if (has_update || scan.is_at_marker()) {
    // The marker outlives a model that the transaction has dropped.
    if (const ModelConfigPtr config = find_model_config(lock)) {
      for (const auto& [sequence_number, origin] : state.origins) {
        accumulators.try_emplace(origin, config);
      }
    }
  }
  for (; has_update; has_update = scan.next()) {
    const pg::TempMemoryContext row_context;
    const CountOrigin origin = std::prev(state.origins.upper_bound(scan.sequence_number()))->second;
    count_update(lock, scan.read_update(), accumulators.at(origin));
    scan.delete_row();
  }
  if (scan.is_at_marker()) {
    scan.delete_row();
  }
  return accumulators;
}

// A temporary segment is always written with a marker, so the flush at commit will merge it.
void flush_model(PendingState& state, Persistence persistence) {
  const pg::TempMemoryContext temp_context;
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  std::map<CountOrigin, CountAccumulator> accumulators = take_pending_counts(state);
  state.pending_bytes = 0;
  if (persistence == Persistence::temporary) {
    insert_flush_marker(state.lock);
  }
  for (auto& [origin, accumulator] : accumulators) {
    append_segment(state.lock, SegmentDelta::take_from(accumulator, origin), persistence);
  }
}

// Records the origin of the row that was just inserted.
void record_origin(PendingState& state, CountOrigin origin) {
  if (state.origins.rbegin()->second != origin) {
    PendingScan newest_row(state.lock.model_name(), SnapshotSelf);
    newest_row.next();
    state.origins.emplace(newest_row.sequence_number(), origin);
  }
}

void finish_transaction() {
  const pg::TempMemoryContext temp_context;
  if (!find_extension_oids()) {
    return;  // the transaction dropped the extension after training
  }
  bool has_reached_threshold = false;
  for (auto& [model_name, state] : get_pending_states()) {
    flush_model(state, Persistence::permanent);
    has_reached_threshold |= state.has_reached_threshold;
  }
  run_scheduled_erasures();
  // The staging tables now hold only dead tuples, which can exceed the size of the model.
  if (has_reached_threshold) {
    try_truncate_staging_tables();
  }
}

void on_transaction_event(XactEvent event, void* /*argument*/) {
  if (event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PRE_PREPARE) {
    get_pending_states().clear();
    clear_scheduled_erasures();
  } else if (!get_pending_states().empty() || has_scheduled_erasures()) {
    pg::enter(finish_transaction);
  }
}

// Slow, but used only while another transaction truncates the staging tables: trainers never wait.
void append_update_directly(const ModelLock& lock, const TrainingUpdate& update,
                            CountOrigin origin) {
  const pg::TempMemoryContext temp_context;
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  CountAccumulator accumulator(find_model_config(lock));
  count_update(lock, update, accumulator);
  append_segment(lock, SegmentDelta::take_from(accumulator, origin));
}

}  // namespace

void stage_update(const ModelLock& lock, const TrainingUpdate& update, CountOrigin origin) {
  if (!try_lock_staging_tables()) {
    append_update_directly(lock, update, origin);
    return;
  }
  PendingStates& states = get_pending_states();
  auto entry = states.find(lock.model_name());
  if (entry == states.end()) {
    entry = states.emplace(lock.model_name(), PendingState{lock, {{0, origin}}}).first;
  }
  insert_pending_update(lock, update);
  PendingState& state = entry->second;
  record_origin(state, origin);
  state.pending_bytes += update.text.size() + kRowOverheadBytes;
  backend::record_counted_bytes(update.text.size());
  if (state.pending_bytes >= backend::get_train_memory_bytes() / kMemoryPerTextByte) {
    state.has_reached_threshold = true;
    flush_model(state, Persistence::temporary);
  }
}

void flush_pending_updates(const ModelLock& lock) {
  if (const auto entry = get_pending_states().find(lock.model_name());
      entry != get_pending_states().end()) {
    flush_model(entry->second, Persistence::temporary);
  }
}

void register_flush_callback() {
  // These allocate their state now, because the callback must not throw.
  get_pending_states();
  clear_scheduled_erasures();
  RegisterXactCallback(on_transaction_event, nullptr);
}

}  // namespace connotation::storage
