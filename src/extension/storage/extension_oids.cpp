#include "extension/storage/extension_oids.hpp"

#include <algorithm>
#include <array>

#include "core/common/ranges.hpp"
#include "extension/pg/catalog.hpp"

namespace connotation::storage {
namespace {

// These must match the SQL scripts.
const pg::TableLayout kSettingsLayout{
    .column_types = {TEXTOID, TEXTOID, TEXTOID, TEXTARRAYOID, FLOAT8OID, TEXTARRAYOID, TEXTARRAYOID,
                     INT2OID, INT2OID, INT2OID, BOOLOID, INT2OID, INT8OID},
    .key_columns = {1}};
const pg::TableLayout kSegmentsLayout{.column_types = {TEXTOID, UUIDOID, INT2OID, BYTEAOID},
                                      .key_columns = {1, 2}};
const pg::TableLayout kPagesLayout{.column_types = {UUIDOID, INT8OID, BYTEAOID},
                                   .key_columns = {1, 2}};
const pg::TableLayout kPendingLayout{
    .column_types = {INT8OID, TEXTOID, INT8OID, INT2OID, INT2OID, BYTEAOID, BYTEAOID},
    .key_columns = {1, 2, 3}};
const pg::TableLayout kAccessLayout{
    .column_types = {BOOLOID, BOOLOID, BOOLOID, BOOLOID, TEXTOID, UUIDOID, pg::kOidLikeType},
    .key_columns = {5, 6}};
const pg::TableLayout kVectorsLayout{.column_types = {TEXTOID, INT8OID, BYTEAOID},
                                     .key_columns = {1, 2}};

std::optional<ExtensionOids> cached_oids;

Oid get_table_oid(const char* name, Oid schema) {
  const Oid table = pg::call([&] { return get_relname_relid(name, schema); });
  if (!OidIsValid(table)) {
    pg::call([&] {
      ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
              errmsg("table \"%s\" of extension \"connotation\" is missing", name));
    });
  }
  return table;
}

// Dropping the extension invalidates each of its tables. InvalidOid stands for all relations.
void invalidate_oids(Datum /*argument*/, Oid relation) {
  pg::invalidate_table_layout(relation);
  if (!cached_oids) {
    return;
  }
  const std::array<Oid, 8> tables{
      InvalidOid,          cached_oids->settings, cached_oids->segments,
      cached_oids->pages,  cached_oids->pending,  cached_oids->temporary_pages,
      cached_oids->access, cached_oids->vectors};
  if (ranges::find(tables, relation) != tables.end()) {
    cached_oids.reset();
  }
}

// Returns InvalidOid if the extension is not installed.
Oid find_extension_schema() {
  const pg::CatalogKey name{Anum_pg_extension_extname, F_NAMEEQ, CStringGetDatum("connotation")};
  const std::vector<HeapTuple> rows =
      pg::scan_catalog(ExtensionRelationId, ExtensionNameIndexId, {name});
  return rows.empty() ? InvalidOid : pg::get_form<Form_pg_extension>(rows.front())->extnamespace;
}

[[noreturn]] void throw_not_installed() {
  throw Error(ErrorCode::unknown_object, R"(extension "connotation" is not installed)");
}

}  // namespace

std::optional<ExtensionOids> find_extension_oids() {
  if (const Oid schema = cached_oids ? InvalidOid : find_extension_schema(); OidIsValid(schema)) {
    cached_oids = {schema,
                   {get_table_oid("connotation_settings", schema), &kSettingsLayout},
                   {get_table_oid("connotation_segments", schema), &kSegmentsLayout},
                   {get_table_oid("connotation_pages", schema), &kPagesLayout},
                   {get_table_oid("connotation_pending", schema), &kPendingLayout},
                   {get_table_oid("connotation_drafts", schema), &kPagesLayout},
                   {get_table_oid("connotation_access", schema), &kAccessLayout},
                   {get_table_oid("connotation_vectors", schema), &kVectorsLayout}};
  }
  return cached_oids;
}

ExtensionOids get_extension_oids() {
  const std::optional<ExtensionOids> oids = find_extension_oids();
  if (!oids) {
    throw_not_installed();
  }
  return *oids;
}

Oid get_extension_schema() {
  const Oid schema = cached_oids ? cached_oids->schema : find_extension_schema();
  if (!OidIsValid(schema)) {
    throw_not_installed();
  }
  return schema;
}

bool is_subscriber() { return pg::is_subscribed(get_extension_oids().segments); }

void register_oid_invalidation() { CacheRegisterRelcacheCallback(invalidate_oids, 0); }

}  // namespace connotation::storage
