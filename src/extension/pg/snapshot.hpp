// Snapshot selection, and detection of changes in visibility.
//
// The backend-local caches must match what the active snapshot sees, and are validated for every
// classified row. SnapshotFingerprint makes that cheap by recording every input of MVCC visibility:
//
//   - xmin, xmax and the lists of running transactions, for other transactions' changes;
//   - the top-level XID and the command ID, for this transaction's changes;
//   - the number of aborted subtransactions, because ROLLBACK TO SAVEPOINT hides rows without
//     changing any snapshot.
//
// Equal fingerprints imply that the same rows are visible. The converse does not hold; a false
// mismatch costs only a refresh. Neither the snapshot's pointer nor its snapXactCompletionCount
// could replace the fingerprint: PL/pgSQL reuses the first and leaves the second at zero.
#pragma once

#include <cstdint>
#include <vector>

#include "extension/pg/error_boundary.hpp"

namespace connotation::pg {

// Pushes an active snapshot for a scope. It increments the command counter first, so the snapshot
// sees the transaction's own changes.
class ActiveSnapshotScope {
 public:
  enum Source : std::uint8_t {
    statement,  // the snapshot of a new statement at the current isolation level
    latest,     // sees every committed transaction, at any isolation level
  };

  explicit ActiveSnapshotScope(Source source);

 private:
  ScopeSuccess<void (*)()> pop_{PopActiveSnapshot};
};

// The transactions whose changes a snapshot does not see or that can still be rolled back, by their
// 64-bit ids. They include the current one.
struct UnfinishedTransactions {
  std::uint64_t xmax;                  // this and all later ones
  std::vector<std::uint64_t> running;  // the earlier ones, ascending

  static UnfinishedTransactions from_snapshot(Snapshot snapshot);

  [[nodiscard]] bool includes(const UnfinishedTransactions& other) const;
};

// The state that determines which rows the active snapshot sees.
class SnapshotFingerprint {
 public:
  // Whether the active snapshot matches the last capture(). False before the first capture().
  [[nodiscard]] bool matches_active_snapshot() const;

  // Records the active snapshot. If this throws, matches_active_snapshot() returns false.
  void capture();

  // Registers the transaction and subtransaction callbacks. Call once, when the module is loaded.
  static void register_callbacks();

 private:
  struct FixedFields {
    TransactionId xmin;
    TransactionId xmax;
    TransactionId top_xid;
    CommandId command_id;
    std::uint64_t subtransaction_abort_count;
    std::uint64_t serializable_transaction;  // distinct per transaction; 0 unless serializable

    bool operator==(const FixedFields&) const = default;
  };

  static FixedFields get_fixed_fields(Snapshot snapshot);

  bool captured_ = false;
  FixedFields fixed_fields_{};
  std::vector<TransactionId> running_xids_;
  std::vector<TransactionId> running_subxids_;
};

}  // namespace connotation::pg
