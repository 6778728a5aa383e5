// Transaction-level advisory locks on model names, of which one transaction can hold any number.
//
// The shared lock table is small. So once a transaction has used its share of it, it escalates: it
// takes one lock that stands for a type of lock on all models, and for each further model only
// waits until that model's own lock is free. Conversely, whoever takes a model's own lock then
// checks that no conflicting lock on all models is held. Each keeps one lock while it tests the
// other, so they cannot both proceed.
#pragma once

#include <cstdint>
#include <string_view>

#include "extension/pg/postgres.hpp"

namespace connotation::storage {

// The first three are described in model_lock.hpp.
enum class ModelLockType : std::uint8_t {
  append,
  maintenance,
  exclusive,
  erasure,  // conflicts only with itself, and is never waited for
  untrain,  // on all the model's texts; conflicts only with itself
};

enum class LockResult : std::uint8_t { acquired, already_held, unavailable };

// The lock belongs to the current subtransaction.
LockResult acquire_model_lock(std::string_view model_name, ModelLockType type);

// Waits until no other transaction holds `type`, which must be `untrain`, without taking it.
void wait_for_model_lock(std::string_view model_name, ModelLockType type);

// Whether the transaction holds `min_type`, one of the first three, or a stronger lock.
bool holds_model_lock(std::string_view model_name, ModelLockType min_type = ModelLockType::append);

// `lock_space` is the fourth field of the tag. pg_advisory_lock() uses 1 and 2.
LOCKTAG make_advisory_tag(std::uint64_t key, std::uint16_t lock_space);

void register_lock_count_callback();

}  // namespace connotation::storage
