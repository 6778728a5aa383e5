#include "extension/storage/model_lock.hpp"

#include <algorithm>
#include <utility>

#include "core/common/hash.hpp"
#include "core/common/message_format.hpp"
#include "extension/pg/lock_owner.hpp"
#include "extension/pg/memory_context.hpp"
#include "extension/storage/extension_oids.hpp"
#include "extension/storage/serialization_check.hpp"
#include "extension/storage/settings_table.hpp"

namespace connotation::storage {
namespace {

constexpr std::uint16_t kTextLockSpace = 0x6374;

// Bounds a transaction's use of the shared lock table.
constexpr int kMaxTextLockCount = 64;

// Returns false if the transaction already held the lock.
bool lock_model(std::string_view model_name, ModelLockType type) {
  if (XactReadOnly) {
    pg::call([] {
      ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
              errmsg("cannot change a model in a read-only transaction"));
    });
  }
  if (acquire_model_lock(model_name, type) == LockResult::already_held) {
    return false;
  }
  pg::call([] { AcceptInvalidationMessages(); });
  return true;
}

// Waits until no other transaction holds `tag` exclusively.
void wait_for_lock(const LOCKTAG& tag) {
  pg::call([&] {
    LockAcquire(&tag, ShareLock, false, false);
    LockRelease(&tag, ShareLock, false);
  });
}

// Counts a text lock of the current transaction. Returns false once it has had kMaxTextLockCount.
bool try_count_text_lock() {
  static TransactionId counted_transaction = InvalidTransactionId;
  static int lock_count = 0;
  const TransactionId transaction = pg::call([] { return GetTopTransactionId(); });
  if (std::exchange(counted_transaction, transaction) != transaction) {
    lock_count = 0;
  }
  lock_count = std::min(lock_count, kMaxTextLockCount) + 1;
  return lock_count <= kMaxTextLockCount;
}

// Citus names the connections through which it runs part of a query on a shard.
bool is_citus_shard_connection() {
  return application_name != nullptr &&
         std::string_view(application_name).starts_with("citus_internal");
}

ModelConfigPtr read_current_config(const ModelLock& lock, bool only_appends) {
  const pg::TempMemoryContext temp_context;
  if (is_subscriber()) {
    throw Error(ErrorCode::wrong_state, "cannot change a model on a logical replication subscriber",
                "Train on the publisher.",
                "Merging replicated counts here would count them twice.");
  }
  if (is_citus_shard_connection()) {
    throw Error(
        ErrorCode::unsupported,
        "cannot change model " + quote_value(lock.model_name()) + " from a shard of a Citus table",
        "Use connotation_train_from or connotation_tally, and drop any auto-train triggers of the "
        "table.",
        "Only this node's copy of the model would change.");
  }
  const auto is_compatible = [&](const ModelConfigPtr& latest, const ModelConfigPtr& visible) {
    if (latest == nullptr || visible == nullptr) {
      return latest == visible;
    }
    // Counts stay valid when another transaction adds a label or changes the threshold.
    return only_appends ? latest->settings().is_compatible_with(visible->settings())
                        : latest->settings() == visible->settings();
  };
  return read_checking_latest(
      lock.model_name(), [&] { return find_model_config(lock); }, is_compatible);
}

}  // namespace

ModelLock::ModelLock(std::string_view model_name, ModelLockType type)
    : model_name_(model_name), type_(type) {
  const bool only_appends = type == ModelLockType::append;
  if (!lock_model(model_name, type) && only_appends) {
    config_ = find_validated_config(model_name);
  }
  if (config_ == nullptr && (config_ = read_current_config(*this, only_appends)) != nullptr) {
    set_config_validated(model_name);
  }
}

// Lock escalation: past its limit, a transaction locks all the model's texts instead of one. It
// keeps one of the two locks and waits for the other, so any two that share a text conflict.
void lock_text_for_untraining(const ModelLock& lock, std::uint64_t text_hash) {
  const LOCKTAG text_tag =
      make_advisory_tag(hash_bytes(lock.model_name()) ^ text_hash, kTextLockSpace);
  if (try_count_text_lock()) {
    const pg::LockOwnerScope owner(CurTransactionResourceOwner);
    pg::call([&] { LockAcquire(&text_tag, ExclusiveLock, false, false); });
    wait_for_model_lock(lock.model_name(), ModelLockType::untrain);
  } else {
    acquire_model_lock(lock.model_name(), ModelLockType::untrain);
    wait_for_lock(text_tag);
  }
}

bool try_lock_for_erasure(std::string_view model_name) {
  return acquire_model_lock(model_name, ModelLockType::erasure) != LockResult::unavailable;
}

void prevent_model_drop(std::string_view model_name) {
  lock_model(model_name, ModelLockType::append);
}

}  // namespace connotation::storage
