#include "extension/pg/recoverable.hpp"

#include "extension/pg/error_boundary.hpp"

namespace connotation::pg {

std::optional<Error> run_recoverable(const std::function<void()>& body) {
  ResourceOwner const parent = CurrentResourceOwner;
  ResourceOwner const owner = call([&] { return ResourceOwnerCreate(parent, "connotation"); });
  std::optional<Error> error;
  CurrentResourceOwner = owner;
  try {
    body();
  } catch (const Error& thrown) {
    CurrentResourceOwner = parent;
    error = thrown;
  } catch (...) {
    CurrentResourceOwner = parent;  // the abort releases its children
    throw;
  }
  CurrentResourceOwner = parent;
  call([&] {
    // With isCommit, leaks are reported, and locks pass to the parent.
    ResourceOwnerRelease(owner, RESOURCE_RELEASE_BEFORE_LOCKS, !error, false);
    ResourceOwnerRelease(owner, RESOURCE_RELEASE_LOCKS, true, false);
    ResourceOwnerRelease(owner, RESOURCE_RELEASE_AFTER_LOCKS, !error, false);
    ResourceOwnerDelete(owner);
  });
  return error;
}

}  // namespace connotation::pg
