#include "extension/operations/user_query.hpp"

#include <algorithm>

#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"
#include "extension/pg/cast.hpp"

namespace connotation::operations {
namespace {

// Passing the name of a table or a model is the most likely mistake, and the parser would only
// report a syntax error.
bool is_identifier(std::string_view sql) {
  const std::size_t delimiter = sql.find_first_of(" \t\r\n(*\"'");
  return delimiter == std::string_view::npos ||
         (sql[delimiter] == '"' && (delimiter == 0 || sql[delimiter - 1] == '.'));
}

// A query read from a file can begin with a byte-order mark.
std::string_view trim_query(std::string_view sql) {
  if (GetDatabaseEncoding() == PG_UTF8 || GetDatabaseEncoding() == PG_SQL_ASCII) {
    return trim(sql);
  }
  constexpr std::string_view kWhitespace = " \t\r\n";
  sql.remove_prefix(std::min(sql.find_first_not_of(kWhitespace), sql.size()));
  return sql.substr(0, sql.find_last_not_of(kWhitespace) + 1);
}

// Returns a phrase such as "2 columns, body and label".
std::string describe_columns(std::initializer_list<QueryColumn> columns) {
  std::string text =
      std::to_string(columns.size()) + (columns.size() == 1 ? " column" : " columns");
  for (const QueryColumn& column : columns) {
    text += columns.size() > 1 && &column == columns.end() - 1 ? " and " : ", ";
    text += column.name;
  }
  return text;
}

}  // namespace

pg::QueryDescription describe_user_query(std::string_view sql,
                                         std::initializer_list<QueryColumn> columns,
                                         const char* usage_hint,
                                         std::size_t optional_column_count) {
  const std::string trimmed(trim_query(sql));
  if (is_identifier(trimmed)) {
    throw Error(ErrorCode::invalid_argument,
                quote_value(pg::from_server_encoding(trimmed.c_str())) + " is not a query",
                usage_hint);
  }
  const std::optional<pg::QueryDescription> query = pg::describe_query(trimmed);
  if (!query) {
    throw Error(ErrorCode::invalid_argument, "query must be one read-only SELECT", usage_hint);
  }
  if (query->column_types.size() < columns.size() ||
      query->column_types.size() > columns.size() + optional_column_count) {
    throw Error(ErrorCode::wrong_type,
                "query must return " + describe_columns(columns) + ", but returns " +
                    std::to_string(query->column_types.size()),
                usage_hint);
  }
  return *query;
}

void check_text_column(const pg::QueryDescription& query, std::size_t index, const char* hint) {
  CONNOTATION_ASSERT(index < 2);
  if (const pg::TypeRef type{query.column_types[index]}; !type.is_textual()) {
    throw Error(ErrorCode::wrong_type,
                std::string(index == 0 ? "first" : "second") +
                    " column of the query must be text, not " + type.name(),
                hint);
  }
}

std::string cast_columns(const pg::QueryDescription& query,
                         std::initializer_list<QueryColumn> columns) {
  std::string targets;
  std::string aliases;
  for (const QueryColumn& column : columns) {
    const std::string name = std::string(aliases.empty() ? "" : ", ") + column.name;
    targets += name + "::" + column.type;
    aliases += name;
  }
  return "SELECT " + targets + " FROM (\n" + query.text + "\n) AS query (" + aliases + ")";
}

}  // namespace connotation::operations
