// Validation of a SELECT that a user passes as an argument.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "extension/pg/spi.hpp"

namespace connotation::operations {

struct QueryColumn {
  const char* name;
  const char* type = "pg_catalog.text";  // that the column is cast to
};

// Throws, with `usage_hint`, unless `sql` is one read-only SELECT that returns as many columns as
// `columns` has, or up to `optional_column_count` more. `sql` is in the server encoding.
pg::QueryDescription describe_user_query(std::string_view sql,
                                         std::initializer_list<QueryColumn> columns,
                                         const char* usage_hint,
                                         std::size_t optional_column_count = 0);

// Throws, with `hint`, unless the first or second column of `query` has a string type.
void check_text_column(const pg::QueryDescription& query, std::size_t index, const char* hint);

// Returns a SELECT of the columns of `query`, renamed and cast to `columns`.
std::string cast_columns(const pg::QueryDescription& query,
                         std::initializer_list<QueryColumn> columns);

}  // namespace connotation::operations
