#include "extension/storage/escalating_lock.hpp"

#include <array>
#include <set>

#include "core/common/hash.hpp"
#include "core/common/ranges.hpp"
#include "extension/backend/transaction_end.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/error_boundary.hpp"
#include "extension/pg/lock_owner.hpp"

namespace connotation::storage {
namespace {

constexpr std::uint16_t kModelLockSpace = 0x636d;
constexpr std::uint16_t kErasureLockSpace = 0x6365;
constexpr std::uint16_t kAllTextsLockSpace = 0x6375;
constexpr std::uint16_t kAllModelsLockSpace = 0x6361;

// A transaction escalates once it has taken 1 / kLockTableDivisor of the shared lock table.
constexpr int kLockTableDivisor = 4;

struct LockDefinition {
  std::uint16_t lock_space;
  LOCKMODE mode;

  // Each type has a tag of its own for all models, which others test in ShareLock mode. So testers
  // do not queue behind each other.
  LOCKMODE all_models_mode;
};

// Indexed by ModelLockType.
constexpr std::array<LockDefinition, 5> kLockDefinitions{{
    {kModelLockSpace, RowExclusiveLock, RowExclusiveLock},
    {kModelLockSpace, ShareUpdateExclusiveLock, ShareRowExclusiveLock},
    {kModelLockSpace, ExclusiveLock, ShareRowExclusiveLock},
    {kErasureLockSpace, ExclusiveLock, ShareRowExclusiveLock},
    {kAllTextsLockSpace, ExclusiveLock, ShareRowExclusiveLock},
}};

struct TransactionLocks {
  std::int64_t unescalated_count = 0;

  // By type, the hashes of the names that the lock on all models covers, while that is held.
  std::array<std::set<std::uint64_t>, kLockDefinitions.size()> covered_models;
};

TransactionLocks& get_transaction_locks() {
  static TransactionLocks& locks = *new TransactionLocks;
  return locks;
}

class ModelLockRequest {
 public:
  ModelLockRequest(std::string_view model_name, ModelLockType type)
      : type_index_(static_cast<std::size_t>(type)),
        definition_(kLockDefinitions[type_index_]),
        name_hash_(hash_bytes(model_name)),
        tag_(make_advisory_tag(name_hash_, definition_.lock_space)),
        may_wait_(type != ModelLockType::erasure) {}

  LockResult acquire() {
    const std::int64_t max_count =
        std::int64_t{max_locks_per_xact} * MaxBackends / kLockTableDivisor;
    if (get_transaction_locks().unescalated_count < max_count) {
      return acquire_own_lock();
    }
    return is_held() ? LockResult::already_held : acquire_escalated();
  }

  void wait_until_free() const {
    test_tag(tag_, ShareLock, true);
    test_tag(make_all_models_tag(type_index_), ShareLock, true);
  }

  [[nodiscard]] bool is_held() const {
    return pg::holds_lock(tag_, definition_.mode) ||
           (get_covered_models().contains(name_hash_) &&
            pg::holds_lock(make_all_models_tag(type_index_), definition_.all_models_mode));
  }

 private:
  static LOCKTAG make_all_models_tag(std::size_t type_index) {
    return make_advisory_tag(type_index, kAllModelsLockSpace);
  }

  static LockAcquireResult lock_tag(const LOCKTAG& tag, LOCKMODE mode, bool may_wait) {
    return pg::call([&] { return LockAcquire(&tag, mode, false, !may_wait); });
  }

  static void unlock_tag(const LOCKTAG& tag, LOCKMODE mode) {
    pg::call([&] { LockRelease(&tag, mode, false); });
  }

  static bool test_tag(const LOCKTAG& tag, LOCKMODE mode, bool may_wait) {
    const bool is_free = lock_tag(tag, mode, may_wait) != LOCKACQUIRE_NOT_AVAIL;
    if (is_free) {
      unlock_tag(tag, mode);
    }
    return is_free;
  }

  [[nodiscard]] std::set<std::uint64_t>& get_covered_models() const {
    return get_transaction_locks().covered_models[type_index_];
  }

  // Returns whether no other transaction has escalated to a conflicting type.
  [[nodiscard]] bool test_all_models_tags(bool may_wait) const {
    for (std::size_t index = 0; index < kLockDefinitions.size(); ++index) {
      const LockDefinition& other = kLockDefinitions[index];
      if (other.lock_space == definition_.lock_space &&
          DoLockModesConflict(other.mode, definition_.mode) &&
          !test_tag(make_all_models_tag(index), ShareLock, may_wait)) {
        return false;
      }
    }
    return true;
  }

  // Does not keep the model's lock while it waits, as the escalated transaction may come to need
  // it.
  LockResult acquire_own_lock() {
    do {
      const LockAcquireResult result = lock_tag(tag_, definition_.mode, may_wait_);
      if (result != LOCKACQUIRE_OK) {
        return result == LOCKACQUIRE_NOT_AVAIL ? LockResult::unavailable : LockResult::already_held;
      }
      if (test_all_models_tags(false)) {
        ++get_transaction_locks().unescalated_count;
        return LockResult::acquired;
      }
      unlock_tag(tag_, definition_.mode);
    } while (may_wait_ && test_all_models_tags(true));
    return LockResult::unavailable;
  }

  LockResult acquire_escalated() {
    const LockAcquireResult result =
        lock_tag(make_all_models_tag(type_index_), definition_.all_models_mode, may_wait_);
    if (result == LOCKACQUIRE_OK) {
      get_covered_models().clear();
    }
    if (result == LOCKACQUIRE_NOT_AVAIL ||
        (get_covered_models().empty() && !test_all_models_tags(may_wait_)) ||
        !test_tag(tag_, definition_.mode, may_wait_)) {
      return LockResult::unavailable;
    }
    get_covered_models().insert(name_hash_);
    return LockResult::acquired;
  }

  std::size_t type_index_;
  const LockDefinition& definition_;
  std::uint64_t name_hash_;
  LOCKTAG tag_;
  bool may_wait_;
};

}  // namespace

LockResult acquire_model_lock(std::string_view model_name, ModelLockType type) {
  const pg::LockOwnerScope owner(CurTransactionResourceOwner);
  return ModelLockRequest(model_name, type).acquire();
}

void wait_for_model_lock(std::string_view model_name, ModelLockType type) {
  ModelLockRequest(model_name, type).wait_until_free();
}

bool holds_model_lock(std::string_view model_name, ModelLockType min_type) {
  constexpr std::array kTypes{ModelLockType::append, ModelLockType::maintenance,
                              ModelLockType::exclusive};
  return ranges::any_of(kTypes, [&](ModelLockType type) {
    return type >= min_type && ModelLockRequest(model_name, type).is_held();
  });
}

LOCKTAG make_advisory_tag(std::uint64_t key, std::uint16_t lock_space) {
  LOCKTAG tag;
  SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, key >> 32, key, lock_space);
  return tag;
}

void register_lock_count_callback() {
  get_transaction_locks();  // allocated now, because the callback must not throw
  RegisterXactCallback(
      [](XactEvent event, void* /*argument*/) {
        if (backend::has_transaction_ended(event)) {
          get_transaction_locks() = {};
        }
      },
      nullptr);
}

}  // namespace connotation::storage
