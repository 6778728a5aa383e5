// SQL functions that grant, revoke and list access.
#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"
#include "extension/access/check.hpp"
#include "extension/access/grant_table.hpp"
#include "extension/operations/grant.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/fmgr.hpp"

namespace connotation::api {
namespace {

using access::AccessLevel;

Oid get_role_argument(const pg::FunctionArgs& args, int index) {
  const char* const name = DatumGetName(pg::require_argument(args.get_datum(index), "role"))->data;
  if (std::string_view(name) == "public") {
    return ACL_ID_PUBLIC;
  }
  const Oid role = pg::call([&] { return get_role_oid(name, true); });
  if (!OidIsValid(role)) {
    throw Error(ErrorCode::unknown_object,
                "role " + quote_value(pg::from_server_encoding(name)) + " does not exist",
                "Give a role's name exactly as pg_roles has it, without double quotes, or "
                "'public' in lower case for everyone.");
  }
  return role;
}

AccessLevel get_level_argument(const pg::FunctionArgs& args, int index) {
  const std::string_view name = pg::require_argument(args.get_text(index), "access");
  const std::string normalized = normalize_name(name);
  for (const AccessLevel level : access::kAccessLevels) {
    if (access::get_level_name(level) == normalized) {
      return level;
    }
  }
  throw Error(ErrorCode::invalid_argument, "unknown access level " + quote_value(name),
              R"(The levels are "classify", "inspect", "train" and "manage".)");
}

template <typename Operation>
pg::Value change_access(const pg::FunctionArgs& args, Operation operation) {
  pg::call([&] { PreventCommandIfReadOnly(psprintf("%s()", get_func_name(args.function_oid()))); });
  const Oid role = get_role_argument(args, 0);
  operation(role, get_level_argument(args, 1), args.get_text(2));
  return pg::return_void();
}

}  // namespace

SQL_FUNCTION(connotation_grant_0_2) { return change_access(args, operations::grant_access); }

SQL_FUNCTION(connotation_revoke_0_2) { return change_access(args, operations::revoke_access); }

// A role sees the grants that apply to it, and those on the models that it may inspect.
SQL_FUNCTION(connotation_grant_list) {
  pg::ResultSet rows(args);
  for (const auto& grants :
       {access::list_global_grants(), access::list_model_grants(std::nullopt)}) {
    for (const access::Grant& grant : grants) {
      const auto model_name = grant.model_name.empty()
                                  ? std::nullopt
                                  : std::optional<std::string_view>(grant.model_name);
      if (!access::inherits_grant(GetUserId(), grant.role) &&
          !access::has_access(GetUserId(), model_name, AccessLevel::inspect)) {
        continue;
      }
      for (const AccessLevel level : access::kAccessLevels) {
        if ((grant.levels & access::to_mask(level)) != 0) {
          rows.add({grant.role == ACL_ID_PUBLIC ? "public" : pg::get_role_name(grant.role),
                    access::get_level_name(level), model_name});
        }
      }
    }
  }
  return pg::return_void();
}

// The I/O functions of the type connotation_role: an OID that is dumped as a name, like regrole.
// Unlike regrole it maps a missing role to InvalidOid, so one missing role does not fail a restore.
EXPORTED_FUNCTION(connotation_role_in) { PG_RETURN_OID(get_role_oid(PG_GETARG_CSTRING(0), true)); }

EXPORTED_FUNCTION(connotation_role_out) {
  const char* const name = GetUserNameFromId(PG_GETARG_OID(0), true);
  PG_RETURN_CSTRING(name != nullptr ? name : pstrdup(""));
}

}  // namespace connotation::api
