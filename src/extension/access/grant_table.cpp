#include "extension/access/grant_table.hpp"

#include <algorithm>

#include "core/common/ranges.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/index_scan.hpp"
#include "extension/pg/spi.hpp"
#include "extension/storage/extension_oids.hpp"

namespace connotation::access {
namespace {

// The columns before kModel are booleans, one for each AccessLevel.
enum AccessColumn : std::uint8_t { kModel = kAccessLevels.size(), kId, kRole };

// Returns, in ascending order, the roles that were granted `privilege` on `object` itself.
std::vector<Oid> list_grantees(const ObjectAddress& object, AclMode privilege) {
  std::vector<Oid> roles;
  for (const AclItem& item : pg::get_acl(object)) {
    if ((ACLITEM_GET_PRIVS(item) & privilege) != 0) {
      roles.push_back(item.ai_grantee);
    }
  }
  std::sort(roles.begin(), roles.end());
  return roles;
}

Oid get_role_type() {
  const Oid table = storage::get_extension_oids().access;
  return pg::call([&] { return get_atttype(table, kRole + 1); });
}

std::vector<Oid> list_model_grantees() {
  return list_grantees({TypeRelationId, get_role_type(), 0}, ACL_USAGE);
}

bool contains_role(const std::vector<Oid>& roles, Oid role) {
  return std::binary_search(roles.begin(), roles.end(), role);
}

// NULL stands for PUBLIC. Returns std::nullopt for a role that was missing when the row was
// restored.
std::optional<Oid> get_row_role(const pg::IndexScanCursor& row) {
  const std::optional<Datum> role = row.get_nullable(kRole);
  if (!role) {
    return ACL_ID_PUBLIC;
  }
  return OidIsValid(DatumGetObjectId(*role)) ? std::optional(DatumGetObjectId(*role))
                                             : std::nullopt;
}

std::string format_privilege_change(bool is_granted, const std::string& privilege,
                                    const std::string& target, Oid role) {
  const std::string object = privilege + " ON " + target;
  return is_granted ? "GRANT " + object + " TO " + format_grantee(role) + ";"
                    : "REVOKE " + object + " FROM " + format_grantee(role) + " CASCADE;";
}

// Inside an extension script, PostgreSQL would record the new ACL in pg_init_privs, and pg_dump
// would then omit every grant in it. An abort resets `creating_extension` itself.
void execute_privilege_changes(const std::string& commands) {
  const bool was_creating_extension = std::exchange(creating_extension, false);
  pg::execute_sql_as(BOOTSTRAP_SUPERUSERID, commands);
  creating_extension = was_creating_extension;
}

void store_global_grant(const Grant& grant) {
  const storage::ExtensionOids oids = storage::get_extension_oids();
  std::string commands;
  for (const AccessLevel level : kAccessLevels) {
    commands += format_privilege_change((grant.levels & to_mask(level)) != 0,
                                        "REFERENCES (" + std::string(get_level_name(level)) + ")",
                                        pg::format_qualified_name(oids.access), grant.role);
  }
  // pg_dump reads these tables and a restore writes them. Their owner keeps its privileges.
  for (const Oid table : {oids.settings, oids.segments, oids.pages, oids.access, oids.vectors}) {
    const std::string name = pg::format_qualified_name(table);
    if (grant.role != ROLE_PG_DATABASE_OWNER) {
      commands += format_privilege_change(includes_level(grant.levels, AccessLevel::inspect),
                                          "SELECT", name, grant.role);
      commands += format_privilege_change(includes_level(grant.levels, AccessLevel::manage),
                                          "INSERT", name, grant.role);
    }
  }
  execute_privilege_changes(commands);
}

void store_model_grant(const Grant& grant) {
  const pg::TableRef table_oid = storage::get_extension_oids().access;
  const std::vector<Oid> grantees = list_model_grantees();
  bool has_rows = grant.levels != 0;
  {
    pg::OpenRelation table(table_oid, RowExclusiveLock);
    // This also deletes the invalid rows, which must not become valid with a new grant to their
    // role.
    for (pg::IndexScanCursor row(table, SnapshotSelf, {}); row.next();) {
      const std::optional<Oid> role = get_row_role(row);
      if (!role || !contains_role(grantees, *role) ||
          (role == grant.role && pg::get_text(row[kModel]) == grant.model_name)) {
        row.remove();
      } else {
        has_rows |= role == grant.role;
      }
    }
    if (grant.levels != 0) {
      const auto has_level = [&](AccessLevel level) {
        return (grant.levels & to_mask(level)) != 0;
      };
      const Datum id = pg::call([] { return OidFunctionCall0(F_GEN_RANDOM_UUID); });
      table.insert({has_level(AccessLevel::classify), has_level(AccessLevel::inspect),
                    has_level(AccessLevel::train), has_level(AccessLevel::manage), grant.model_name,
                    pg::Value::from_datum(id),
                    grant.role == ACL_ID_PUBLIC
                        ? pg::Value()
                        : pg::Value::from_datum(ObjectIdGetDatum(grant.role))});
    }
  }
  if (has_rows != contains_role(grantees, grant.role) && grant.role != ROLE_PG_DATABASE_OWNER) {
    const std::string type =
        pg::format_qualified_name(storage::get_extension_schema(), "connotation_role");
    execute_privilege_changes(
        format_privilege_change(has_rows, "USAGE", "TYPE " + type, grant.role));
  }
  pg::call([&] {
    CacheInvalidateRelcacheByRelid(table_oid);
    CommandCounterIncrement();
  });
}

}  // namespace

std::vector<Grant> list_global_grants() {
  const pg::TempMemoryContext temp_context;
  std::vector<Grant> grants{{ROLE_PG_DATABASE_OWNER, to_mask(AccessLevel::manage)}};
  for (const AccessLevel level : kAccessLevels) {
    const ObjectAddress column{RelationRelationId, storage::get_extension_oids().access,
                               static_cast<int>(level) + 1};
    for (const Oid role : list_grantees(column, ACL_REFERENCES)) {
      auto grant = ranges::find(grants, role, &Grant::role);
      if (grant == grants.end()) {
        grant = grants.insert(grant, {role, 0});
      }
      grant->levels |= to_mask(level);
    }
  }
  return grants;
}

std::vector<Grant> list_model_grants(std::optional<std::string_view> model_name) {
  const pg::TempMemoryContext temp_context;
  const std::vector<Oid> grantees = list_model_grantees();
  std::vector<Grant> grants;
  const auto read_rows = [&](pg::IndexScanCursor&& row) {
    while (row.next()) {
      if (const std::optional<Oid> role = get_row_role(row);
          role && contains_role(grantees, *role)) {
        Grant& grant = grants.emplace_back(Grant{*role, 0, std::string(pg::get_text(row[kModel]))});
        for (const AccessLevel level : kAccessLevels) {
          grant.levels |= DatumGetBool(row[static_cast<int>(level)]) ? to_mask(level) : 0;
        }
      }
    }
  };
  pg::OpenRelation table(storage::get_extension_oids().access, AccessShareLock);
  if (model_name) {
    read_rows({table, SnapshotSelf, {pg::make_equal_condition(*model_name)}});
  } else {
    read_rows({table, SnapshotSelf, {}});
  }
  return grants;
}

// Two concurrent updates of one ACL would fail with "tuple concurrently updated".
GrantLock::GrantLock() {
  const Oid table = storage::get_extension_oids().access;
  pg::call([&] { LockRelationOid(table, ShareUpdateExclusiveLock); });
}

void store_grant(const GrantLock& /*lock*/, const Grant& grant) {
  const pg::TempMemoryContext temp_context;
  if (grant.model_name.empty()) {
    store_global_grant(grant);
  } else {
    store_model_grant(grant);
  }
}

std::string format_grantee(Oid role) {
  return role == ACL_ID_PUBLIC ? "PUBLIC" : pg::quote_sql_identifier(pg::get_role_name(role));
}

}  // namespace connotation::access
