#include "extension/triggers/row_text.hpp"

#include <algorithm>

#include "core/common/ranges.hpp"
#include "core/text/normalize.hpp"
#include "extension/triggers/body_expression.hpp"

namespace connotation::triggers {

using storage::TriggerType;

RowText RowText::make_body(Relation table, TriggerType trigger_type,
                           const storage::TriggerArguments& arguments, const char* hint) {
  if (arguments.body_expression.empty()) {
    return make_column(table, trigger_type, arguments.body_column, hint);
  }
  const ExpressionScope scope(table->rd_rel->relowner);
  return {table, parse_body_expression(table, arguments.body_expression)};
}

RowText RowText::make_column(Relation table, TriggerType trigger_type, const std::string& name,
                             const char* hint) {
  const FormData_pg_attribute column = find_column(table, name, hint);
  const bool has_value =
      column.attgenerated == 0 ||
      (column.attgenerated == ATTRIBUTE_GENERATED_STORED && trigger_type == TriggerType::train);
  if (has_value && column.atttypid < FirstNormalObjectId) {
    return RowText(ColumnAccessor(table, name, hint));
  }
  // The cast of a user-defined type can be user code, which must not run as the current user.
  const ExpressionScope scope(table->rd_rel->relowner);
  if (!has_value) {
    return {table, pg::call([&] { return build_column_default(table, column.attnum); })};
  }
  return {table, pg::call([&] {
            return reinterpret_cast<Node*>(makeVar(1, column.attnum, column.atttypid,
                                                   column.atttypmod, column.attcollation, 0));
          })};
}

RowText::RowText(Relation table, Node* expression) {
  Node* const expanded = expand_generated_columns(table, expression);
  Node* const text = pg::call([&] {
    pull_varattnos(expanded, 1, &input_columns_);
    Node* const cast = coerce_to_target_type(nullptr, expanded, exprType(expanded), TEXTOID, -1,
                                             COERCION_EXPLICIT, COERCE_EXPLICIT_CAST, -1);
    if (cast == nullptr) {
      elog(ERROR, "cannot cast type %s to text", format_type_be(exprType(expanded)));
    }
    assign_expr_collations(nullptr, cast);
    return cast;
  });
  expression_state_ = pg::call(
      [&] { return ExecInitExpr(expression_planner(reinterpret_cast<Expr*>(text)), nullptr); });
  if (may_call_user_code(text) || !is_deterministic(text)) {
    role_ = table->rd_rel->relowner;
  }
}

std::optional<Datum> RowText::evaluate(TupleTableSlot* row) const {
  std::optional<ExpressionScope> scope;
  if (OidIsValid(role_)) {
    scope.emplace(role_);
  }
  ExprContext context{};
  context.type = T_ExprContext;
  context.ecxt_per_query_memory = context.ecxt_per_tuple_memory = CurrentMemoryContext;
  context.ecxt_scantuple = row;
  bool is_null = false;
  const Datum text = pg::call([&] { return ExecEvalExpr(expression_state_, &context, &is_null); });
  return is_null ? std::nullopt : std::optional(text);
}

bool RowText::has_different_input(TupleTableSlot* old_row, TupleTableSlot* new_row) const {
  return pg::call([&] {
    for (int member = -1; (member = bms_next_member(input_columns_, member)) >= 0;) {
      const int number = member + FirstLowInvalidHeapAttributeNumber;
      if (number <= 0) {
        return true;  // a generated column can use tableoid
      }
      const Form_pg_attribute column = TupleDescAttr(old_row->tts_tupleDescriptor, number - 1);
      bool is_old_null = false;
      bool is_new_null = false;
      const Datum old_value = slot_getattr(old_row, number, &is_old_null);
      const Datum new_value = slot_getattr(new_row, number, &is_new_null);
      if (is_old_null != is_new_null ||
          (!is_old_null && !datumIsEqual(old_value, new_value, column->attbyval, column->attlen))) {
        return true;
      }
    }
    return false;
  });
}

bool RowText::reads_any(const Bitmapset* columns) const {
  return column_ ? column_->is_in(columns) : bms_overlap(input_columns_, columns);
}

bool RowText::reads(const ColumnAccessor& column) const {
  return column_ ? column_->number() == column.number() : column.is_in(input_columns_);
}

std::optional<std::string_view> try_get_utf8(Datum text) {
  const std::string_view bytes = pg::get_bytes(text);
  const int encoding = GetDatabaseEncoding();
  if (encoding == PG_UTF8 ||
      !ranges::any_of(bytes, [](char byte) { return IS_HIGHBIT_SET(byte); })) {
    return bytes;
  }
  const int byte_count = static_cast<int>(bytes.size());
  if (encoding == PG_SQL_ASCII) {
    return pg_verify_mbstr(PG_UTF8, bytes.data(), byte_count, true) ? std::optional(bytes)
                                                                    : std::nullopt;
  }
  const char* const converted = pg::call([&]() -> const char* {
    const std::size_t capacity = bytes.size() * MAX_CONVERSION_GROWTH + 1;
    auto* output = static_cast<unsigned char*>(palloc(capacity));
    const int converted_count = pg_do_encoding_conversion_buf(
        FindDefaultConversionProc(encoding, PG_UTF8), encoding, PG_UTF8,
        reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())), byte_count, output,
        static_cast<int>(capacity), true);
    return converted_count == byte_count ? reinterpret_cast<char*>(output) : nullptr;
  });
  return converted != nullptr ? std::optional<std::string_view>(converted) : std::nullopt;
}

bool is_blank(std::optional<Datum> label) {
  if (!label) {
    return true;
  }
  const std::optional<std::string_view> text = try_get_utf8(*label);
  return text && trim(*text).empty();
}

}  // namespace connotation::triggers
