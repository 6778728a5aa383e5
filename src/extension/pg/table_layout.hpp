// Checks that a table is defined as the library expects.
//
// The library reads and writes tuples directly, so another definition could crash it. That happens
// if the library and the catalog are of different versions, or if the tables' owner alters them.
// The owner need not be a superuser, and must not be able to run code as other users by indexing an
// expression.
#pragma once

#include <initializer_list>

#include "extension/pg/postgres.hpp"

namespace connotation::pg {

// Stands for a type that the extension defines with LIKE oid, and whose own OID is not fixed.
inline constexpr Oid kOidLikeType = InvalidOid;

struct TableLayout {
  std::initializer_list<Oid> column_types;
  // Of the primary key. Text must have collation "C".
  std::initializer_list<AttrNumber> key_columns;
};

// A table, and the layout that it must have.
struct TableRef {
  Oid oid;
  const TableLayout* layout;

  operator Oid() const { return oid; }
};

// Raises unless `table` has `layout`. The result is cached until invalidate_table_layout().
void check_table_layout(Relation table, const TableLayout& layout);

// Must be called for each relcache invalidation. InvalidOid stands for all tables.
void invalidate_table_layout(Oid table);

// Raises the error for a table that does not match the library. `detail` is a sentence.
[[noreturn]] void raise_table_mismatch(Relation table, const char* detail);

}  // namespace connotation::pg
