// The access check. Every function of the extension is executable by PUBLIC, and
// operations::open_model calls this check.
#pragma once

#include <optional>
#include <string_view>

#include "extension/access/access_level.hpp"
#include "extension/pg/error_boundary.hpp"

namespace connotation::access {

// Whether `role` has `level` on `model_name` or, for std::nullopt, on all models. The result does
// not depend on whether the model exists. Cheap enough to call for every row.
bool has_access(Oid role, std::optional<std::string_view> model_name, AccessLevel level);

// Whether `role` has any level on any model.
bool has_any_access(Oid role);

// Throws SQLSTATE 42501, naming the missing grant, unless the current user has the access.
void check_access(std::optional<std::string_view> model_name, AccessLevel level);

// Whether a grant to `grantee`, which may be ACL_ID_PUBLIC, applies to `role`.
bool inherits_grant(Oid role, Oid grantee);

// Registers the callbacks that invalidate the cached results.
void register_access_invalidation();

}  // namespace connotation::access
