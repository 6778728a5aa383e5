// Parses, checks and prints a body_expression.
//
// A trigger stores the expression as text in which every name outside pg_catalog is qualified. Like
// an index expression, it can be defined only by the table's owner, and runs with the owner's
// privileges.
#pragma once

#include <string>

#include "extension/pg/error_boundary.hpp"

namespace connotation::triggers {

// Runs a scope as `role` in a security-restricted operation, with the settings under which a stored
// expression is parsed, printed and evaluated. After an error, the transaction abort restores them.
class ExpressionScope {
 public:
  explicit ExpressionScope(Oid role);
  ExpressionScope(const ExpressionScope&) = delete;
  ExpressionScope& operator=(const ExpressionScope&) = delete;
  ~ExpressionScope() noexcept(false);

 private:
  Oid previous_role_ = InvalidOid;
  int previous_security_context_ = 0;
  int guc_nest_level_;
};

// In the server encoding.
struct ColumnRename {
  const char* old_name;
  const char* new_name;
};

// Throws unless `text` is one expression over the columns of `table`. With `rename`, the text may
// still use the column's old name. Call it in an ExpressionScope for a stored expression.
Node* parse_body_expression(Relation table, const std::string& text,
                            const ColumnRename* rename = nullptr);

// Returns the text to store for `expression`.
std::string format_body_expression(Relation table, Node* expression);

// Replaces each reference to a generated column with the column's expression, because a BEFORE
// trigger cannot read the value.
Node* expand_generated_columns(Relation table, Node* expression);

bool references_column(Node* expression, AttrNumber column);

// Whether `expression` gives the same result for the same row every time. It may evaluate
// constant subexpressions, so call it in the owner's ExpressionScope.
bool is_deterministic(Node* expression);

// Whether `expression` may run code other than PostgreSQL's own.
bool may_call_user_code(Node* expression);

// Whether a row can have caused an error, so that evaluating it again would fail too.
bool is_permanent_error(int sqlstate);

}  // namespace connotation::triggers
