// The table connotation_access, which records grants in two ways.
//
// A grant on all models is the REFERENCES privilege on the column that is named for its level. So
// pg_dump, DROP OWNED and DROP ROLE treat it like any other privilege.
//
// A grant on one model is a row. The row is valid only while its role has the USAGE privilege on
// the type connotation_role, which gives it the same lifetime: DROP ROLE fails until that privilege
// is gone, and a role that later gets the same name or OID does not have it. Unlike a column's, a
// type's ACL can be toasted, so it holds any number of tenants.
//
// pg_database_owner owns the tables and the type, and is therefore the grantor of all these
// privileges. That lets the database's owner revoke, dump and restore them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "extension/access/access_level.hpp"
#include "extension/pg/error_boundary.hpp"

namespace connotation::access {

struct Grant {
  Oid role;  // ACL_ID_PUBLIC for PUBLIC
  AccessMask levels;
  std::string model_name = {};  // empty for all models
};

// These see all committed grants, whatever the snapshot, as PostgreSQL's own privilege checks do.
std::vector<Grant> list_global_grants();
std::vector<Grant> list_model_grants(
    std::optional<std::string_view> model_name);  // std::nullopt for all

// Serializes changes to grants until the transaction ends.
class GrantLock {
 public:
  GrantLock();
};

// Replaces the levels that `grant.role` has on `grant.model_name`, or on all models.
void store_grant(const GrantLock& lock, const Grant& grant);

// Returns `role` as GRANT and REVOKE name it.
std::string format_grantee(Oid role);

}  // namespace connotation::access
