#include "extension/triggers/column_accessor.hpp"

#include "core/common/assert.hpp"
#include "core/common/message_format.hpp"
#include "core/training/label_parser.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/subtransaction.hpp"
#include "extension/triggers/row_text.hpp"

namespace connotation::triggers {

FormData_pg_attribute find_column(Relation table, const std::string& name, const char* hint) {
  const char* const server_name = pg::to_server_encoding(name);
  for (int i = 0; i < table->rd_att->natts; ++i) {
    const Form_pg_attribute column = TupleDescAttr(table->rd_att, i);
    if (!column->attisdropped && namestrcmp(&column->attname, server_name) == 0) {
      return *column;
    }
  }
  throw Error(ErrorCode::unknown_column,
              "column " + quote_value(name) + " of table " +
                  pg::format_relation_name(table->rd_id) + " does not exist",
              hint);
}

ColumnAccessor::ColumnAccessor(Relation table, const std::string& name, const char* hint)
    : table_id_(table->rd_id),
      attribute_(find_column(table, name, hint)),
      to_text_(type(), {TEXTOID}),
      is_array_(pg::call([&] { return type_is_array_domain(attribute_.atttypid); })) {}

std::string ColumnAccessor::format_description() const {
  return "column " + quote_value(pg::from_server_encoding(attribute().attname.data)) +
         " of table " + pg::format_relation_name(table_id_);
}

bool are_texts_different(std::optional<Datum> old_text, std::optional<Datum> new_text) {
  if (!old_text || !new_text) {
    return old_text.has_value() != new_text.has_value();
  }
  return !datumIsEqual(*old_text, *new_text, false, -1) &&
         pg::get_bytes(*old_text) != pg::get_bytes(*new_text);
}

pg::Value ColumnAccessor::make_label_value(const Settings& settings,
                                           std::span<const LabelId> labels) const {
  CONNOTATION_ASSERT(is_array_ || labels.size() == 1);
  const std::vector<std::string> names = list_label_names(settings.labels, labels);
  const pg::Value text_value = is_array_ ? pg::Value(names) : pg::Value(names.front());
  if (type().id == get_text_type()) {
    return text_value;
  }
  const std::string description = describe_labels(names);
  const pg::ErrorContext context("storing " + description + " in " + format_description());
  const pg::Value column_value = pg::Cast({get_text_type()}, type())(text_value);
  if (!has_labels(column_value, settings, labels)) {
    throw Error(ErrorCode::wrong_type, description + " does not fit " + format_description(),
                is_array_ ? "Use a column of type text[]." : "Use a column of type text.",
                "The column's type is " + type().name() + ".");
  }
  return column_value;
}

bool ColumnAccessor::has_labels(pg::Value value, const Settings& settings,
                                std::span<const LabelId> labels) const {
  const std::optional<Datum> datum = get_text(value);
  const std::string_view text = datum ? try_get_utf8(*datum).value_or("") : "";
  return is_array_
             ? find_labels(settings, text) == LabelList(std::vector(labels.begin(), labels.end()))
             : settings.labels.find(text) == labels.front();
}

pg::Value ColumnAccessor::try_make_label_value(const Settings& settings,
                                               std::span<const LabelId> labels) const {
  if (type().id == get_text_type()) {
    return make_label_value(settings, labels);
  }
  pg::Value value;
  pg::try_in_subtransaction([&] { value = make_label_value(settings, labels); },
                            [](int sqlstate) {
                              return ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_DATA_EXCEPTION ||
                                     sqlstate == ERRCODE_CHECK_VIOLATION ||
                                     sqlstate == ERRCODE_DATATYPE_MISMATCH;
                            });
  return value;
}

// NULL is cast too, so that domain constraints are checked.
pg::Value ColumnAccessor::make_empty_label() const {
  if (is_array_ && attribute_.attnotnull) {
    return pg::Cast({TEXTARRAYOID}, type())(std::vector<std::string>());
  }
  const bool use_empty_string = attribute_.attnotnull && type().is_textual();
  return pg::Cast({TEXTOID}, type())(use_empty_string ? pg::Value("") : pg::Value());
}

}  // namespace connotation::triggers
