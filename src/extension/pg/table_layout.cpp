#include "extension/pg/table_layout.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "core/common/ranges.hpp"

namespace connotation::pg {
namespace {

// The tables that have passed the check; free elements are InvalidOid. An array, because a relcache
// callback must not throw.
constexpr std::size_t kMaxCheckedTables = 16;
std::array<Oid, kMaxCheckedTables> checked_tables{};

void check_columns(Relation table, const TableLayout& layout) {
  TupleDesc const columns = RelationGetDescr(table);
  const int expected_count = static_cast<int>(layout.column_types.size());
  if (columns->natts != expected_count) {
    raise_table_mismatch(
        table, psprintf("It has %d columns, including dropped ones, instead of %d.", columns->natts,
                        expected_count));
  }
  for (int i = 0; i < expected_count; ++i) {
    const FormData_pg_attribute* const column = TupleDescAttr(columns, i);
    const Oid expected_type = layout.column_types.begin()[i];
    if (column->attisdropped || column->attgenerated != '\0') {
      raise_table_mismatch(table, psprintf("Column %d is dropped or generated.", i + 1));
    }
    if (expected_type == kOidLikeType ? !column->attbyval || column->attlen != sizeof(Oid)
                                      : column->atttypid != expected_type) {
      raise_table_mismatch(
          table, psprintf("Column \"%s\" has the unexpected type %s.", NameStr(column->attname),
                          format_type_be(column->atttypid)));
    }
  }
}

bool is_expected_primary_key(const FormData_pg_index& index, Relation table,
                             const TableLayout& layout) {
  const auto has_expected_collation = [&](AttrNumber column) {
    const Oid collation = TupleDescAttr(RelationGetDescr(table), column - 1)->attcollation;
    return !OidIsValid(collation) || collation == C_COLLATION_OID;
  };
  const AttrNumber* const keys = index.indkey.values;
  return index.indimmediate &&
         std::equal(keys, keys + index.indnkeyatts, layout.key_columns.begin(),
                    layout.key_columns.end()) &&
         ranges::all_of(layout.key_columns, has_expected_collation);
}

// Reads pg_index directly, because the relcache would evaluate the constant parts of an expression.
void check_indexes(Relation table, const List* indexes, const TableLayout& layout) {
  bool has_primary_key = false;
  for (int i = 0; i < list_length(indexes); ++i) {
    const Oid index_oid = list_nth_oid(indexes, i);
    HeapTuple const tuple = SearchSysCacheCopy1(INDEXRELID, ObjectIdGetDatum(index_oid));
    if (tuple == nullptr) {
      continue;  // dropped concurrently
    }
    if (!heap_attisnull(tuple, Anum_pg_index_indexprs, nullptr) ||
        !heap_attisnull(tuple, Anum_pg_index_indpred, nullptr)) {
      raise_table_mismatch(table, psprintf("Index \"%s\" has an expression or a predicate.",
                                           get_rel_name(index_oid)));
    }
    const auto* index = reinterpret_cast<Form_pg_index>(GETSTRUCT(tuple));
    has_primary_key |= index->indisprimary && is_expected_primary_key(*index, table, layout);
    heap_freetuple(tuple);
  }
  if (!has_primary_key) {
    raise_table_mismatch(table, "Its primary key is missing or different.");
  }
}

}  // namespace

void check_table_layout(Relation table, const TableLayout& layout) {
  const Oid table_oid = RelationGetRelid(table);
  if (ranges::find(checked_tables, table_oid) != checked_tables.end()) {
    return;
  }
  if (table->rd_rel->relkind != RELKIND_RELATION || table->rd_rel->relam != HEAP_TABLE_AM_OID) {
    raise_table_mismatch(table, "It is not an ordinary table with access method \"heap\".");
  }
  check_columns(table, layout);

  // The table lock does not exclude CREATE INDEX CONCURRENTLY, so the list can change during the
  // check. It is final once the relcache has returned the same list again.
  List* checked_indexes = NIL;
  List* indexes = RelationGetIndexList(table);
  do {
    check_indexes(table, indexes, layout);
    checked_indexes = std::exchange(indexes, RelationGetIndexList(table));
  } while (!equal(indexes, checked_indexes));

  if (auto* const element = ranges::find(checked_tables, InvalidOid);
      element != checked_tables.end()) {
    *element = table_oid;
  }
}

void invalidate_table_layout(Oid table) {
  if (!OidIsValid(table)) {
    checked_tables.fill(InvalidOid);
  }
  ranges::replace(checked_tables, table, InvalidOid);
}

void raise_table_mismatch(Relation table, const char* detail) {
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("table \"%s\" does not match the library of extension \"connotation\"",
                 RelationGetRelationName(table)),
          errdetail_internal("%s", detail),
          errhint("Run ALTER EXTENSION connotation UPDATE, or undo the change to the table."));
}

}  // namespace connotation::pg
