// Reads a text from a row: the body to classify or to train on, or the name of its model.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "extension/storage/trigger_catalog.hpp"
#include "extension/triggers/column_accessor.hpp"

namespace connotation::triggers {

// A column or an expression, cast to text. It is valid for the lifetime of the memory context that
// was current at its construction.
class RowText {
 public:
  // `trigger_type` tells whether generated columns have a value yet. `hint` is for a missing
  // column.
  static RowText make_body(Relation table, storage::TriggerType trigger_type,
                           const storage::TriggerArguments& arguments, const char* hint);
  static RowText make_column(Relation table, storage::TriggerType trigger_type,
                             const std::string& name, const char* hint);

  // Returns std::nullopt for NULL.
  [[nodiscard]] std::optional<Datum> get_text(TupleTableSlot* row) const {
    return column_ ? column_->get_text(row) : evaluate(row);
  }

  [[nodiscard]] bool is_expression() const { return !column_; }

  // Evaluates an expression only if the rows differ in one of its columns.
  [[nodiscard]] bool has_different_text(TupleTableSlot* old_row, TupleTableSlot* new_row) const {
    return (column_ || has_different_input(old_row, new_row)) &&
           are_texts_different(get_text(old_row), get_text(new_row));
  }

  // Whether the text depends on one of `columns`, whose members are as in TriggerData.
  [[nodiscard]] bool reads_any(const Bitmapset* columns) const;
  [[nodiscard]] bool reads(const ColumnAccessor& column) const;

 private:
  explicit RowText(const ColumnAccessor& column) : column_(column) {}

  // The caller must be in the table owner's ExpressionScope.
  RowText(Relation table, Node* expression);

  [[nodiscard]] std::optional<Datum> evaluate(TupleTableSlot* row) const;
  [[nodiscard]] bool has_different_input(TupleTableSlot* old_row, TupleTableSlot* new_row) const;

  std::optional<ColumnAccessor> column_;

  // For an expression.
  ExprState* expression_state_ = nullptr;
  Bitmapset* input_columns_ = nullptr;
  Oid role_ = InvalidOid;  // invalid if the result cannot depend on the role or its settings
};

// Returns `text` as UTF-8, or std::nullopt if it cannot be converted.
std::optional<std::string_view> try_get_utf8(Datum text);

// Whether `label` is NULL or white space.
bool is_blank(std::optional<Datum> label);

}  // namespace connotation::triggers
