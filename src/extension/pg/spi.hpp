// SQL execution through SPI, with the current user's privileges unless stated otherwise.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "extension/pg/datum.hpp"

namespace connotation::pg {

// User-supplied text must pass through one of these before it is included in a command.
std::string quote_sql_identifier(std::string_view name);
std::string quote_sql_literal(std::string_view text);

void execute_sql(const std::string& command);

// Executes `commands` as `user`, with a safe search_path. The caller must have checked that the
// current user is authorized to request them.
void execute_sql_as(Oid user, const std::string& commands);

// Receives the columns of one row. They, and anything that the visitor pallocs, are freed before
// the next row.
using RowVisitor = std::function<void(const Datum* values, const bool* nulls)>;

// run_select and describe_query take SQL in the server encoding. A user's query must not pass
// through UTF-8: some encodings have two codes for one character, and only one would come back.

// Runs `query` read-only under the active snapshot, allowing a parallel plan. `visit` is called
// during execution, so it must not write or take a new snapshot.
void run_select(const std::string& query, const RowVisitor& visit);

struct QueryDescription {
  std::string text;  // in the server encoding, without a trailing semicolon
  std::vector<Oid> column_types;
};

// Returns std::nullopt unless `query` is a single SELECT that neither modifies nor locks rows.
std::optional<QueryDescription> describe_query(const std::string& query);

}  // namespace connotation::pg
