#include "extension/pg/snapshot.hpp"

#include <algorithm>
#include <span>

namespace connotation::pg {
namespace {

std::uint64_t subtransaction_abort_count = 0;
std::uint64_t transaction_event_count = 0;

std::span<const TransactionId> get_running_xids(Snapshot snapshot) {
  return {snapshot->xip, snapshot->xcnt};
}

// A copy of an overflowed snapshot has no subxip array, unless it was taken during recovery.
std::span<const TransactionId> get_running_subxids(Snapshot snapshot) {
  if (snapshot->suboverflowed && !snapshot->takenDuringRecovery) {
    return {};
  }
  return {snapshot->subxip, static_cast<std::size_t>(snapshot->subxcnt)};
}

bool are_xids_equal(std::span<const TransactionId> a, std::span<const TransactionId> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

}  // namespace

ActiveSnapshotScope::ActiveSnapshotScope(Source source) {
  call([&] {
    CommandCounterIncrement();
    PushCopiedSnapshot(source == latest ? GetLatestSnapshot() : GetTransactionSnapshot());
    UpdateActiveSnapshotCommandId();
  });
}

// A snapshot that was taken during recovery lists top-level transactions in subxip.
UnfinishedTransactions UnfinishedTransactions::from_snapshot(Snapshot snapshot) {
  const std::uint64_t next_id = call([] { return ReadNextFullTransactionId().value; });
  const auto widen = [&](TransactionId id) -> std::uint64_t {
    return next_id + static_cast<std::int32_t>(id - static_cast<TransactionId>(next_id));
  };
  UnfinishedTransactions unfinished{widen(snapshot->xmax), {}};
  const auto add = [&](TransactionId id) {
    if (TransactionIdIsValid(id) && widen(id) < unfinished.xmax) {
      unfinished.running.push_back(widen(id));
    }
  };
  add(GetTopTransactionIdIfAny());
  for (const TransactionId id :
       snapshot->takenDuringRecovery ? get_running_subxids(snapshot) : get_running_xids(snapshot)) {
    add(id);
  }
  std::vector<std::uint64_t>& running = unfinished.running;
  std::sort(running.begin(), running.end());
  running.erase(std::unique(running.begin(), running.end()), running.end());
  return unfinished;
}

bool UnfinishedTransactions::includes(const UnfinishedTransactions& other) const {
  return xmax <= other.xmax &&
         std::includes(running.begin(), running.end(), other.running.begin(),
                       std::lower_bound(other.running.begin(), other.running.end(), xmax));
}

// A serializable transaction never matches an earlier transaction's fingerprint, because it must
// read the tables itself to acquire predicate locks.
SnapshotFingerprint::FixedFields SnapshotFingerprint::get_fixed_fields(Snapshot snapshot) {
  return {snapshot->xmin,
          snapshot->xmax,
          GetTopTransactionIdIfAny(),
          snapshot->curcid,
          subtransaction_abort_count,
          IsolationIsSerializable() ? transaction_event_count + 1 : 0};
}

bool SnapshotFingerprint::matches_active_snapshot() const {
  Snapshot const snapshot = GetActiveSnapshot();
  return captured_ && fixed_fields_ == get_fixed_fields(snapshot) &&
         are_xids_equal(running_xids_, get_running_xids(snapshot)) &&
         are_xids_equal(running_subxids_, get_running_subxids(snapshot));
}

void SnapshotFingerprint::capture() {
  Snapshot const snapshot = GetActiveSnapshot();
  const auto xids = get_running_xids(snapshot);
  const auto subxids = get_running_subxids(snapshot);
  captured_ = false;
  fixed_fields_ = get_fixed_fields(snapshot);
  running_xids_.assign(xids.begin(), xids.end());
  running_subxids_.assign(subxids.begin(), subxids.end());
  captured_ = true;
}

void SnapshotFingerprint::register_callbacks() {
  RegisterXactCallback([](XactEvent /*event*/, void* /*argument*/) { ++transaction_event_count; },
                       nullptr);
  RegisterSubXactCallback(
      [](SubXactEvent event, SubTransactionId /*subxact_id*/, SubTransactionId /*parent_id*/,
         void* /*argument*/) {
        subtransaction_abort_count += event == SUBXACT_EVENT_ABORT_SUB ? 1 : 0;
      },
      nullptr);
}

}  // namespace connotation::pg
