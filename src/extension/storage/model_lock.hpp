// Advisory locks on a model's name. Readers take none.
//
// Constructing one of these tokens takes the lock, which lasts until the transaction ends. A
// function that needs a lock takes its token, so it cannot be called without the lock.
//
//   token               PostgreSQL mode           conflicts with
//   ModelLock           RowExclusiveLock          ExclusiveModelLock
//   MaintenanceLock     ShareUpdateExclusiveLock  MaintenanceLock, ExclusiveModelLock
//   ExclusiveModelLock  ExclusiveLock             all three
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/classifier/model_config.hpp"
#include "extension/pg/error_boundary.hpp"
#include "extension/storage/escalating_lock.hpp"

namespace connotation::storage {

// Allows appending counts. The constructors throw in a read-only transaction, on a logical
// replication subscriber, and if the snapshot does not see the model's current settings.
class ModelLock {
 public:
  // Cheap enough to call for every row.
  explicit ModelLock(std::string_view model_name) : ModelLock(model_name, ModelLockType::append) {}

  [[nodiscard]] const std::string& model_name() const { return model_name_; }

  // The configuration when the lock was taken; null if the model did not exist.
  [[nodiscard]] const ModelConfigPtr& config() const { return config_; }

  // For assertions: rolling back a subtransaction releases the locks that it took.
  [[nodiscard]] bool is_held() const { return holds_model_lock(model_name_, type_); }

 protected:
  ModelLock(std::string_view model_name, ModelLockType type);

 private:
  std::string model_name_;
  ModelLockType type_;
  ModelConfigPtr config_;
};

// Also allows changing the settings and the fitted weights, and compacting.
class MaintenanceLock : public ModelLock {
 public:
  explicit MaintenanceLock(std::string_view model_name)
      : ModelLock(model_name, ModelLockType::maintenance) {}

 protected:
  using ModelLock::ModelLock;
};

// Also allows deleting and rewriting counts.
class ExclusiveModelLock : public MaintenanceLock {
 public:
  explicit ExclusiveModelLock(std::string_view model_name)
      : MaintenanceLock(model_name, ModelLockType::exclusive) {}
};

// Waits for any transaction that has untrained the text with `text_hash`, or both could remove it.
void lock_text_for_untraining(const ModelLock& lock, std::uint64_t text_hash);

// Takes the lock that makes the transaction the model's only eraser. Returns false, without
// waiting, if another transaction holds it.
bool try_lock_for_erasure(std::string_view model_name);

// Takes the lock of a ModelLock without reading the model, which prevents a concurrent drop.
void prevent_model_drop(std::string_view model_name);

}  // namespace connotation::storage
