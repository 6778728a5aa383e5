#include "extension/operations/grant.hpp"

#include "core/common/message_format.hpp"
#include "extension/access/grant_table.hpp"
#include "extension/operations/open_model.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/pg/spi.hpp"
#include "extension/storage/extension_oids.hpp"

namespace connotation::operations {
namespace {

// Checks the caller's access, and keeps the model from being dropped until the transaction ends.
access::GrantLock lock_grants(std::optional<std::string_view> model_name) {
  if (model_name) {
    const Model model = open_model(*model_name, AccessLevel::manage);
    storage::prevent_model_drop(model.name());
    const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::latest);
    static_cast<void>(model.get_config());
  } else {
    access::check_access(std::nullopt, AccessLevel::manage);
  }
  return {};
}

// Returns what was granted to `role` itself.
access::Grant read_grant(Oid role, std::optional<std::string_view> model_name) {
  access::Grant result{role, 0, std::string(model_name.value_or(""))};
  for (const access::Grant& grant :
       model_name ? access::list_model_grants(model_name) : access::list_global_grants()) {
    result.levels |= grant.role == role ? grant.levels : 0;
  }
  return result;
}

std::string describe_role(Oid role) {
  return role == ACL_ID_PUBLIC ? "PUBLIC" : "role " + quote_value(pg::get_role_name(role));
}

// The schema can hold other objects, so granting USAGE on it is left to its owner.
void report_missing_schema_usage(Oid role) {
  const Oid schema = storage::get_extension_oids().schema;
  if (pg::has_privilege(role, {NamespaceRelationId, schema, 0}, ACL_USAGE)) {
    return;
  }
  const std::string name =
      pg::from_server_encoding(pg::call([&] { return get_namespace_name(schema); }));
  pg::report_message(
      NOTICE, ERRCODE_SUCCESSFUL_COMPLETION,
      describe_role(role) + " lacks USAGE on the extension's schema " + quote_value(name),
      "It cannot call the functions until the schema's owner runs: GRANT USAGE ON SCHEMA " +
          pg::quote_sql_identifier(name) + " TO " + access::format_grantee(role) + ";");
}

}  // namespace

void grant_access(Oid role, AccessLevel level, std::optional<std::string_view> model_name) {
  const access::GrantLock lock = lock_grants(model_name);
  access::Grant grant = read_grant(role, model_name);
  grant.levels |= access::to_mask(level);
  access::store_grant(lock, grant);
  report_missing_schema_usage(role);
}

void revoke_access(Oid role, AccessLevel level, std::optional<std::string_view> model_name) {
  const access::GrantLock lock = lock_grants(model_name);
  if (role == ROLE_PG_DATABASE_OWNER && level == AccessLevel::manage && !model_name) {
    throw Error(ErrorCode::unsupported, "cannot revoke manage access from the database's owner",
                "It owns the extension's tables. Change the owner with ALTER DATABASE instead.");
  }
  access::Grant grant = read_grant(role, model_name);
  if ((grant.levels & access::to_mask(level)) == 0) {
    pg::report_message(WARNING, ERRCODE_WARNING_PRIVILEGE_NOT_REVOKED,
                       describe_role(role) + " was not granted " +
                           std::string(access::get_level_name(level)) + " access to " +
                           (model_name ? "model " + quote_value(*model_name) : "all models"),
                       "The view connotation_grants lists the grants that can be revoked.");
    return;
  }
  grant.levels &= ~access::to_mask(level);
  access::store_grant(lock, grant);
}

void copy_model_grants(const storage::ExclusiveModelLock& source,
                       const storage::ExclusiveModelLock& target) {
  for (const access::Grant& grant : access::list_model_grants(source.model_name())) {
    const access::GrantLock lock;
    access::Grant copy = read_grant(grant.role, target.model_name());
    copy.levels |= grant.levels;
    access::store_grant(lock, copy);
  }
}

void revoke_model_grants(const storage::ExclusiveModelLock& lock) {
  for (access::Grant& grant : access::list_model_grants(lock.model_name())) {
    grant.levels = 0;
    access::store_grant(access::GrantLock(), grant);
  }
}

}  // namespace connotation::operations
