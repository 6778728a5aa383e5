// Lookups in the system catalogs.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "extension/pg/error_boundary.hpp"

namespace connotation::pg {

// An equality condition on a catalog column.
struct CatalogKey {
  AttrNumber column;
  RegProcedure equality_function;
  Datum value;
};

// Returns copies of the tuples that match `keys`, allocated in the current memory context.
// `index` may be InvalidOid.
std::vector<HeapTuple> scan_catalog(Oid catalog, Oid index, std::initializer_list<CatalogKey> keys);

// Returns the fixed-width part of `tuple` as a Form_pg_* pointer.
template <typename Form>
Form get_form(HeapTuple tuple) {
  return reinterpret_cast<Form>(GETSTRUCT(tuple));
}

// Returns the objects in `catalog` that have a dependency of `type` on `referenced`.
std::vector<Oid> find_dependents(Oid catalog, const ObjectAddress& referenced, DependencyType type);

// Whether the transaction holds the lock `tag` in `min_mode` or a higher-numbered mode.
bool holds_lock(const LOCKTAG& tag, LOCKMODE min_mode);

bool is_unlogged(Oid table);

// Returns '\0' if `relation` does not exist.
char get_relation_kind(Oid relation);

// Returns InvalidAttrNumber if the column does not exist. `name` is in the server encoding.
AttrNumber find_column_number(Oid table, const char* name);

// Whether a logical replication subscription writes `table`.
bool is_subscribed(Oid table);

// Whether the current user has the privileges of the owner of `object`, which must be a table or a
// type. Also true for a superuser.
bool is_owner(const ObjectAddress& object);

// Whether `role` has `privilege` on `object`, which must be a function or a schema.
bool has_privilege(Oid role, const ObjectAddress& object, AclMode privilege);

// Returns the ACL of a function, type, table or column. It is empty if `object` has default
// privileges.
std::span<const AclItem> get_acl(const ObjectAddress& object);

std::string get_role_name(Oid role);

// Returns the schema-qualified name, quoted for use in SQL.
std::string format_qualified_name(Oid schema, const char* name);
std::string format_qualified_name(Oid relation);

// Returns the regclass output of `relation` in double quotes, for use in messages.
std::string format_relation_name(Oid relation);

}  // namespace connotation::pg
