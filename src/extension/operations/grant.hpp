// Grants and revokes access.
#pragma once

#include <optional>
#include <string_view>

#include "extension/access/access_level.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::operations {

// `role` may be ACL_ID_PUBLIC. A `model_name` of std::nullopt stands for all models. Both need
// manage access to the same models.
void grant_access(Oid role, access::AccessLevel level, std::optional<std::string_view> model_name);
void revoke_access(Oid role, access::AccessLevel level, std::optional<std::string_view> model_name);

// For dropping a model, so that a later model of the same name does not inherit its grants.
void revoke_model_grants(const storage::ExclusiveModelLock& lock);

// Adds the grants on `source` to those on `target`.
void copy_model_grants(const storage::ExclusiveModelLock& source,
                       const storage::ExclusiveModelLock& target);

}  // namespace connotation::operations
