#include "extension/triggers/body_expression.hpp"

#include <cstring>

#include "core/common/message_format.hpp"
#include "extension/pg/datum.hpp"
#include "extension/pg/guc_scope.hpp"

namespace connotation::triggers {
namespace {

// Before PostgreSQL 16, the callbacks' parameters are not declared. Both functions may raise.
Node* mutate_children(Node* node, Node* (*mutator)(Node*, void*), void* context) {
#if PG_VERSION_NUM >= 160000
  return expression_tree_mutator(node, mutator, context);
#else
  return expression_tree_mutator(
      node, reinterpret_cast<Node* (*)()>(reinterpret_cast<void (*)()>(mutator)), context);
#endif
}

bool walk_children(Node* node, bool (*walker)(Node*, void*), void* context) {
#if PG_VERSION_NUM >= 160000
  return expression_tree_walker(node, walker, context);
#else
  return expression_tree_walker(
      node, reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(walker)), context);
#endif
}

// The parser reads an expression as a SELECT without the keyword. Returns null if that has anything
// but one unnamed target.
Node* find_single_target(const SelectStmt& select) {
  const bool has_clause = select.distinctClause != NIL || select.fromClause != NIL ||
                          select.whereClause != nullptr || select.groupClause != NIL ||
                          select.havingClause != nullptr || select.windowClause != NIL ||
                          select.sortClause != NIL || select.limitCount != nullptr ||
                          select.limitOffset != nullptr || select.lockingClause != NIL;
  if (has_clause || list_length(select.targetList) != 1) {
    return nullptr;
  }
  const ResTarget* const target = linitial_node(ResTarget, select.targetList);
  // Only a target list can expand "*".
  const bool is_star =
      IsA(target->val, ColumnRef) && IsA(llast(castNode(ColumnRef, target->val)->fields), A_Star);
  return target->name == nullptr && !is_star ? target->val : nullptr;
}

Node* resolve_renamed_column(ParseState* state, ColumnRef* reference, Node* resolved) {
  const auto* rename = static_cast<const ColumnRename*>(state->p_ref_hook_state);
  const auto* field = static_cast<const Node*>(linitial(reference->fields));
  if (resolved != nullptr || list_length(reference->fields) != 1 || !IsA(field, String) ||
      std::strcmp(reinterpret_cast<const String*>(field)->sval, rename->old_name) != 0) {
    return nullptr;
  }
  return colNameToVar(state, rename->new_name, false, reference->location);
}

// Makes an error position refer to the expression instead of the client's statement.
void transpose_error_position(void* text) {
  if (const int position = geterrposition(); position > 0) {
    errposition(0);
    internalerrposition(position);
    internalerrquery(static_cast<const char*>(text));
  }
}

// Returns null unless `text` is one expression. May raise.
Node* transform_expression(Relation table, const char* text, const ColumnRename* rename) {
  ErrorContextCallback callback{error_context_stack, transpose_error_position,
                                const_cast<char*>(text)};
  error_context_stack = &callback;
  const RawStmt* const statement = linitial_node(RawStmt, raw_parser(text, RAW_PARSE_PLPGSQL_EXPR));
  Node* expression = find_single_target(*castNode(SelectStmt, statement->stmt));
  if (expression != nullptr) {
    ParseState* const state = make_parsestate(nullptr);
    state->p_sourcetext = text;
    if (rename != nullptr) {
      state->p_post_columnref_hook = resolve_renamed_column;
      state->p_ref_hook_state = const_cast<ColumnRename*>(rename);
    }
    addNSItemToQuery(
        state, addRangeTableEntryForRelation(state, table, AccessShareLock, nullptr, false, false),
        false, true, true);
    expression = transformExpr(state, expression, EXPR_KIND_GENERATED_COLUMN);
    assign_expr_collations(state, expression);
    free_parsestate(state);
  }
  error_context_stack = callback.previous;
  return expression;
}

Node* expand_generated_mutator(Node* node, void* table) {
  if (node == nullptr) {
    return nullptr;
  }
  if (IsA(node, Var)) {
    auto* const relation = static_cast<Relation>(table);
    if (const AttrNumber column = castNode(Var, node)->varattno;
        column > 0 && TupleDescAttr(relation->rd_att, column - 1)->attgenerated != 0) {
      return build_column_default(relation, column);
    }
  }
  return mutate_children(node, expand_generated_mutator, table);
}

// These functions are marked stable only because they call their arguments' output functions.
bool is_immutable_formatting_call(const FuncExpr& call) {
  if (call.funcid != F_CONCAT && call.funcid != F_CONCAT_WS && call.funcid != F_FORMAT_TEXT_ANY &&
      call.funcid != F_ARRAY_TO_STRING_ANYARRAY_TEXT) {
    return false;
  }
  for (int i = 0; i < list_length(call.args); ++i) {
    const Oid type = exprType(static_cast<Node*>(list_nth(call.args, i)));
    const Oid element_type = get_base_element_type(type);
    Oid output_function = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(OidIsValid(element_type) ? element_type : type, &output_function,
                      &is_varlena);
    if (func_volatile(output_function) != PROVOLATILE_IMMUTABLE) {
      return false;
    }
  }
  return true;
}

// Replaces each such call with the list of its arguments. The result cannot be evaluated.
Node* remove_formatting_mutator(Node* node, void* context) {
  if (node != nullptr && IsA(node, FuncExpr) &&
      is_immutable_formatting_call(*castNode(FuncExpr, node))) {
    CoalesceExpr* const arguments = makeNode(CoalesceExpr);
    arguments->coalescetype = TEXTOID;
    arguments->args = castNode(FuncExpr, node)->args;
    node = reinterpret_cast<Node*>(arguments);
  }
  return mutate_children(node, remove_formatting_mutator, context);
}

bool find_user_code_walker(Node* node, void* context) {
  const auto is_user_function = [](Oid function, void* /*context*/) {
    return function >= FirstNormalObjectId;
  };
  // A user's type can have constraints and I/O functions, also where it is an element or a field.
  return node != nullptr &&
         ((!IsA(node, List) && !IsA(node, CaseWhen) && exprType(node) >= FirstNormalObjectId) ||
          check_functions_in_node(node, is_user_function, nullptr) ||
          walk_children(node, find_user_code_walker, context));
}

}  // namespace

ExpressionScope::ExpressionScope(Oid role) : guc_nest_level_(NewGUCNestLevel()) {
  GetUserIdAndSecContext(&previous_role_, &previous_security_context_);
  SetUserIdAndSecContext(role, previous_security_context_ | SECURITY_RESTRICTED_OPERATION);
  pg::override_setting("search_path", "pg_catalog, pg_temp");
  pg::override_setting("standard_conforming_strings", "on");
}

ExpressionScope::~ExpressionScope() noexcept(false) {
  const pg::ScopeSuccess restore([&] {
    AtEOXact_GUC(false, guc_nest_level_);
    SetUserIdAndSecContext(previous_role_, previous_security_context_);
  });
}

Node* parse_body_expression(Relation table, const std::string& text, const ColumnRename* rename) {
  const pg::ErrorContext context("parsing body_expression " + quote_value(text));
  const char* const server_text = pg::to_server_encoding(text);
  Node* const expression =
      pg::call([&] { return transform_expression(table, server_text, rename); });
  if (expression == nullptr) {
    throw Error(ErrorCode::invalid_argument, "body_expression must be one expression",
                "Pass an expression over the row, such as concat_ws('. ', subject, body).");
  }
  if (references_column(expression, InvalidAttrNumber) ||
      references_column(expression, TableOidAttributeNumber)) {
    throw Error(ErrorCode::invalid_argument,
                "body_expression cannot use the whole row or a system column",
                "Name the columns that hold the text.");
  }
  return expression;
}

std::string format_body_expression(Relation table, Node* expression) {
  const ExpressionScope scope(GetUserId());
  const pg::OutputGucScope output_guc_scope;
  pg::override_setting("datestyle", "ISO");
  pg::override_setting("intervalstyle", "postgres");
  return pg::from_server_encoding(pg::call([&] {
    return deparse_expression(expression,
                              deparse_context_for(RelationGetRelationName(table), table->rd_id),
                              false, false);
  }));
}

Node* expand_generated_columns(Relation table, Node* expression) {
  return pg::call([&] { return expand_generated_mutator(expression, table); });
}

bool references_column(Node* expression, AttrNumber column) {
  return pg::call([&] {
    Bitmapset* columns = nullptr;
    pull_varattnos(expression, 1, &columns);
    return bms_is_member(column - FirstLowInvalidHeapAttributeNumber, columns);
  });
}

// Planning inlines SQL functions, such as the one behind text || integer.
bool is_deterministic(Node* expression) {
  return !pg::call([&] {
    auto* planned =
        reinterpret_cast<Node*>(expression_planner(reinterpret_cast<Expr*>(expression)));
    return contain_mutable_functions(remove_formatting_mutator(planned, nullptr));
  });
}

bool may_call_user_code(Node* expression) {
  return pg::call([&] { return find_user_code_walker(expression, nullptr); });
}

bool is_permanent_error(int sqlstate) {
  const int category = ERRCODE_TO_CATEGORY(sqlstate);
  return category != ERRCODE_OPERATOR_INTERVENTION && category != ERRCODE_TRANSACTION_ROLLBACK &&
         category != ERRCODE_INSUFFICIENT_RESOURCES && sqlstate != ERRCODE_LOCK_NOT_AVAILABLE;
}

}  // namespace connotation::triggers
