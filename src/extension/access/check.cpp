#include "extension/access/check.hpp"

#include <tsl/robin_map.h>
#include <string>

#include "core/common/hash.hpp"
#include "core/common/message_format.hpp"
#include "core/common/utf.hpp"
#include "extension/access/grant_table.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/spi.hpp"
#include "extension/storage/extension_oids.hpp"
#include "extension/storage/settings_table.hpp"

namespace connotation::access {
namespace {

constexpr std::size_t kMaxCachedRoles = 4096;

struct ModelNameHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view name) const { return hash_bytes(name); }
};

struct RoleAccess {
  AccessMask global_levels = 0;
  tsl::robin_map<std::string, AccessMask, ModelNameHash, std::equal_to<>> model_levels =
      {};  // only nonzero ones
};

// Holds several roles, because a pooled connection can switch role for every transaction. Reading
// the grants can itself process invalidation messages, so invalidation only sets flags.
struct AccessCache {
  tsl::robin_map<Oid, RoleAccess> roles;
  bool is_valid = false;
  Oid access_table = InvalidOid;

  // The last role that was checked, and its entry in `roles`.
  Oid last_role = InvalidOid;
  RoleAccess* last_access = nullptr;
};

// Never destroyed, because a backend can exit in the middle of a call.
AccessCache& cache = *new AccessCache;

void invalidate_cache() {
  cache.is_valid = false;
  cache.last_role = InvalidOid;
}

AccessMask combine_grants(Oid role, const std::vector<Grant>& grants) {
  AccessMask levels = 0;
  for (const Grant& grant : grants) {
    levels |= inherits_grant(role, grant.role) ? grant.levels : 0;
  }
  return levels;
}

[[gnu::noinline]] void load_role_access(Oid role) {
  cache.last_role = InvalidOid;
  if (!cache.is_valid || cache.roles.size() >= kMaxCachedRoles) {
    cache.roles.clear();
    cache.access_table = storage::get_extension_oids().access;
    cache.is_valid = true;
  }
  if (!cache.roles.contains(role)) {
    cache.roles.emplace(role, RoleAccess{combine_grants(role, list_global_grants())});
  }
  cache.last_access = &cache.roles.at(role);
  cache.last_role = cache.is_valid ? role : InvalidOid;
}

[[gnu::noinline]] AccessMask get_model_levels(Oid role, RoleAccess& access,
                                              std::string_view model_name) {
  if (const auto entry = access.model_levels.find(model_name); entry != access.model_levels.end()) {
    return entry->second;
  }
  const AccessMask levels = combine_grants(role, list_model_grants(model_name));
  if (levels != 0) {
    access.model_levels.emplace(model_name, levels);
  }
  return levels;
}

[[noreturn]] void throw_access_denied(std::optional<std::string_view> model_name,
                                      AccessLevel level) {
  const std::string role_name = pg::get_role_name(GetUserId());
  const std::string level_name(get_level_name(level));
  throw Error(ErrorCode::insufficient_privilege,
              "permission denied: role " + quote_value(role_name) + " lacks " + level_name +
                  " access to " + (model_name ? "model " + quote_value(*model_name) : "all models"),
              "The database's owner can grant it with: SELECT connotation_grant(" +
                  pg::quote_sql_literal(role_name) + ", '" + level_name + "'" +
                  (model_name ? ", model => " +
                                    pg::quote_sql_literal(
                                        truncate_utf8(*model_name, storage::kMaxModelNameBytes)) +
                                    "); or without model, for all models."
                              : ");"));
}

}  // namespace

bool has_access(Oid role, std::optional<std::string_view> model_name, AccessLevel level) {
  if (cache.last_role != role) [[unlikely]] {
    load_role_access(role);
  }
  return includes_level(cache.last_access->global_levels, level) ||
         (model_name &&
          includes_level(get_model_levels(role, *cache.last_access, *model_name), level));
}

bool has_any_access(Oid role) {
  return has_access(role, std::nullopt, AccessLevel::classify) ||
         combine_grants(role, list_model_grants(std::nullopt)) != 0;
}

void check_access(std::optional<std::string_view> model_name, AccessLevel level) {
  if (!has_access(GetUserId(), model_name, level)) [[unlikely]] {
    throw_access_denied(model_name, level);
  }
}

// A superuser has the privileges of every role, including pg_database_owner.
bool inherits_grant(Oid role, Oid grantee) {
  return grantee == ACL_ID_PUBLIC || pg::call([&] { return has_privs_of_role(role, grantee); });
}

void register_access_invalidation() {
  // connotation_grant and connotation_revoke invalidate the relcache entry of connotation_access.
  CacheRegisterRelcacheCallback(
      [](Datum /*argument*/, Oid relation) {
        if (!OidIsValid(relation) || relation == cache.access_table) {
          invalidate_cache();
        }
      },
      0);
  for (const auto syscache : {AUTHOID, AUTHMEMROLEMEM, DATABASEOID, TYPEOID}) {
    CacheRegisterSyscacheCallback(
        syscache,
        [](Datum /*argument*/, auto /*syscache*/, std::uint32_t /*hash*/) { invalidate_cache(); },
        0);
  }
}

}  // namespace connotation::access
