// Selects the resource owner of the locks that a scope takes.
//
// A lock normally belongs to the portal that runs the statement. If a cursor fails, rolling back to
// a savepoint releases all its locks, but keeps the rows that it wrote before that savepoint. A
// lock that protects rows must therefore belong to the (sub)transaction that writes them.
#pragma once

#include <utility>

#include "extension/pg/postgres.hpp"

namespace connotation::pg {

// The scope must not open a relation or acquire any other resource that it does not release.
class LockOwnerScope {
 public:
  explicit LockOwnerScope(ResourceOwner owner)
      : previous_owner_(std::exchange(CurrentResourceOwner, owner)) {}
  LockOwnerScope(const LockOwnerScope&) = delete;
  LockOwnerScope& operator=(const LockOwnerScope&) = delete;
  ~LockOwnerScope() { CurrentResourceOwner = previous_owner_; }

 private:
  ResourceOwner previous_owner_;
};

}  // namespace connotation::pg
