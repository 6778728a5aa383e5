#include "extension/triggers/citus_table.hpp"

#include "extension/pg/catalog.hpp"

namespace connotation::triggers {

bool is_citus_table(Oid table_id) {
  const auto find_relation = [](const char* name) {
    return pg::call([&] { return get_relname_relid(name, PG_CATALOG_NAMESPACE); });
  };
  constexpr AttrNumber kLogicalRelidColumn = 1;
  const Oid catalog = find_relation("pg_dist_partition");
  return OidIsValid(catalog) &&
         !pg::scan_catalog(catalog, find_relation("pg_dist_partition_logical_relid_index"),
                           {{kLogicalRelidColumn, F_OIDEQ, ObjectIdGetDatum(table_id)}})
              .empty();
}

void check_not_citus_table(Oid table_id, const char* hint) {
  if (is_citus_table(table_id)) {
    throw Error(ErrorCode::unsupported,
                "table " + pg::format_relation_name(table_id) + " is distributed by Citus", hint,
                "This function cannot reach the table's shards.");
  }
}

}  // namespace connotation::triggers
