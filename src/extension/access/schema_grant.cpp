#include "extension/access/schema_grant.hpp"

#include <vector>

#include "core/common/ranges.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/memory_context.hpp"
#include "extension/storage/extension_oids.hpp"

namespace connotation::access {
namespace {

// Returns the relations that ALL TABLES IN SCHEMA stands for, except the extension's tables.
std::vector<RangeVar*> list_grantable_tables(Oid schema) {
  const Oid extension = pg::call([] { return get_extension_oid("connotation", false); });
  std::vector<RangeVar*> tables;
  for (HeapTuple tuple :
       pg::scan_catalog(RelationRelationId, InvalidOid,
                        {{Anum_pg_class_relnamespace, F_OIDEQ, ObjectIdGetDatum(schema)}})) {
    const auto* const table = pg::get_form<Form_pg_class>(tuple);
    const char kind = table->relkind;
    const bool is_grantable =
        kind == RELKIND_RELATION
            ? pg::call([&] { return getExtensionOfObject(RelationRelationId, table->oid); }) !=
                  extension
            : kind == RELKIND_VIEW || kind == RELKIND_MATVIEW || kind == RELKIND_FOREIGN_TABLE ||
                  kind == RELKIND_PARTITIONED_TABLE;
    if (is_grantable) {
      tables.push_back(pg::call([&] {
        return makeRangeVar(get_namespace_name(schema), pstrdup(NameStr(table->relname)), -1);
      }));
    }
  }
  return tables;
}

}  // namespace

// PostgreSQL lets a utility command modify its parse tree, and copies a cached one first.
void exclude_extension_tables(GrantStmt& statement) {
  if (!statement.is_grant || statement.targtype != ACL_TARGET_ALL_IN_SCHEMA ||
      statement.objtype != OBJECT_TABLE) {
    return;
  }
  std::vector<Oid> schemas(list_length(statement.objects));
  for (int i = 0; i < list_length(statement.objects); ++i) {
    schemas[i] = pg::call(
        [&] { return LookupExplicitNamespace(strVal(list_nth(statement.objects, i)), false); });
  }
  if (ranges::find(schemas, storage::get_extension_schema()) == schemas.end()) {
    return;
  }
  const pg::MemoryContextScope context_scope(GetMemoryChunkContext(&statement));
  List* tables = NIL;  // not empty in the end, as it includes the extension's views
  for (const Oid schema : schemas) {
    for (RangeVar* const table : list_grantable_tables(schema)) {
      tables = pg::call([&] { return lappend(tables, table); });
    }
  }
  statement.targtype = ACL_TARGET_OBJECT;
  statement.objects = tables;
  pg::report_message(NOTICE, ERRCODE_SUCCESSFUL_COMPLETION,
                     R"(skipping the tables of extension "connotation")",
                     "Give access to models with connotation_grant. A role that dumps the database "
                     "needs inspect access.");
}

}  // namespace connotation::access
