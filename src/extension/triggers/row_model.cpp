#include "extension/triggers/row_model.hpp"

#include <array>

#include "core/common/message_format.hpp"
#include "extension/backend/once_per_statement.hpp"
#include "extension/pg/catalog.hpp"

namespace connotation::triggers {

RowModel::RowModel(Relation table, TriggerType type, const TriggerArguments& arguments,
                   const char* hint)
    : table_id_(table->rd_id), type_(type), fixed_name_(arguments.model) {
  if (!arguments.model_column.empty()) {
    column_ = RowText::make_column(table, type, arguments.model_column, hint);
    installer_name_ = arguments.installer;
    installer_ = arguments.find_installer();
  }
}

std::optional<std::string_view> RowModel::get_name(TupleTableSlot* row) const {
  if (!column_) {
    return fixed_name_;
  }
  const std::optional<Datum> text = column_->get_text(row);
  if (!text) {
    return std::nullopt;
  }
  // No model has an empty name, and a long one could exceed the size of an index key.
  const bool is_too_long =
      toast_raw_datum_size(*text) - VARHDRSZ > MAX_CONVERSION_GROWTH * storage::kMaxModelNameBytes;
  if (is_too_long) {
    return "";
  }
  return is_blank(text) ? std::nullopt : std::optional(try_get_utf8(*text).value_or(""));
}

std::optional<operations::Model> RowModel::open_named_model(TupleTableSlot* row) const {
  const std::optional<std::string_view> name = get_name(row);
  if (!name) {
    return std::nullopt;
  }
  if (!may_use(*name)) {
    warn_unavailable(*name);
    return std::nullopt;
  }
  return operations::open_model_for_trigger(*name);
}

bool RowModel::may_use(std::string_view model_name) const {
  return !column_ || (OidIsValid(installer_) &&
                      access::has_access(installer_, model_name, get_access_level(type_)));
}

void RowModel::warn_unavailable(std::string_view model_name) const {
  static std::array<backend::OncePerStatement, storage::kTriggerTypes.size()> warnings;
  if (!warnings[static_cast<std::size_t>(type_)].try_claim()) {
    return;
  }
  const bool is_label = type_ == TriggerType::label;
  pg::report_message(
      WARNING, ERRCODE_WARNING,
      std::string(is_label ? "could not label" : "could not train on") + " a row of table " +
          pg::format_relation_name(table_id_) + ": model " + quote_value(model_name) +
          " does not exist" +
          (column_ ? ", or role " + quote_value(installer_name_) + " lacks access to it" : ""),
      std::string(column_ ? "Case and spaces matter in a model's name. " : "") +
          (is_label ? "Create and train the model, and then call connotation_backfill."
                    : "Create the model, and then call connotation_refresh."));
}

}  // namespace connotation::triggers
