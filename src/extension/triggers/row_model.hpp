// Chooses the model for each row of a trigger.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "extension/operations/open_model.hpp"
#include "extension/triggers/row_text.hpp"
#include "extension/triggers/trigger_data.hpp"

namespace connotation::triggers {

class RowModel {
 public:
  RowModel(Relation table, TriggerType type, const TriggerArguments& arguments, const char* hint);

  // The model_column, if the trigger has one.
  [[nodiscard]] const std::optional<RowText>& column() const { return column_; }

  // Returns the model of `row`, which need not exist. Returns std::nullopt if model_column is NULL
  // or blank, and after a warning if the installer lacks access. The result lasts as long as `row`.
  std::optional<operations::Model> open(TupleTableSlot* row) const {
    return column_ ? open_named_model(row) : operations::open_model_for_trigger(fixed_name_);
  }

  // Returns the model name of `row`, with no access check and no warning.
  [[nodiscard]] std::optional<std::string_view> get_name(TupleTableSlot* row) const;

  // Whether the installer has access to the model. A fixed model was checked at installation.
  [[nodiscard]] bool may_use(std::string_view model_name) const;

  // Warns once per statement. The message does not tell a missing model from a forbidden one.
  void warn_unavailable(std::string_view model_name) const;

 private:
  std::optional<operations::Model> open_named_model(TupleTableSlot* row) const;

  Oid table_id_;
  TriggerType type_;
  std::string fixed_name_;
  std::optional<RowText> column_;
  std::string installer_name_;
  Oid installer_ = InvalidOid;
};

}  // namespace connotation::triggers
