#include "extension/triggers/example_reader.hpp"

#include "core/common/message_format.hpp"
#include "core/training/label_parser.hpp"
#include "extension/backend/input_text.hpp"
#include "extension/backend/once_per_statement.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/storage/serialization_check.hpp"

namespace connotation::triggers {
namespace {

// A scan under the latest snapshot can find a label that the transaction's snapshot does not see.
void check_label_not_concurrently_added(const storage::ModelLock& lock, std::string_view label) {
  if (IsolationUsesXactSnapshot()) {
    const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::latest);
    if (find_labels(storage::find_model_config(lock)->settings(), label)) {
      storage::throw_concurrent_change(lock.model_name());
    }
  }
}

// With a model_column, nothing else tells the user which model rejected the label.
std::optional<LabelList> parse_labels_naming_model(const storage::ModelLock& lock, Oid table,
                                                   std::string_view label) {
  try {
    return parse_labels(lock.config()->settings(), label);
  } catch (Error& error) {
    error.detail = "A row of table " + pg::format_relation_name(table) + " names model " +
                   quote_value(lock.model_name()) + ". " + error.detail;
    throw;
  }
}

std::optional<std::string_view> try_get_input_text(Datum body) {
  const std::optional<std::string_view> text = try_get_utf8(body);
  return text && text->size() <= kMaxTextBytes ? text : std::nullopt;
}

}  // namespace

ExampleReader::ExampleReader(Relation table, const TriggerArguments& arguments)
    : table_id_(table->rd_id),
      body_(RowText::make_body(table, TriggerType::train, arguments, kMissingTriggerColumnHint)),
      label_(RowText::make_column(table, TriggerType::train, arguments.label_column,
                                  kMissingTriggerColumnHint)),
      model_(table, TriggerType::train, arguments, kMissingTriggerColumnHint) {}

std::optional<RowExample> ExampleReader::read(TupleTableSlot* row, RowChange change) const {
  const std::optional<Datum> label_datum = label_.get_text(row);
  const std::optional<Datum> body = is_blank(label_datum) ? std::nullopt : body_.get_text(row);
  const std::optional<operations::Model> model = body ? model_.open(row) : std::nullopt;
  if (!label_datum || !body || !model) {
    return std::nullopt;
  }
  storage::ModelLock lock(model->name());
  if (lock.config() == nullptr) {
    model_.warn_unavailable(model->name());
    return std::nullopt;
  }
  const Settings& settings = lock.config()->settings();
  const std::string_view label_text = try_get_utf8(*label_datum).value_or("");
  std::optional<LabelList> labels = find_labels(settings, label_text);
  if (!labels) {
    check_label_not_concurrently_added(lock, label_text);
  }
  if (change == RowChange::added) {
    if (!labels) {
      const std::string_view label = pg::get_text(*label_datum);
      labels = model_.column() ? parse_labels_naming_model(lock, table_id_, label)
                               : parse_labels(settings, label);
    }
    return labels ? std::optional(RowExample{std::move(lock), backend::get_input_text(*body),
                                             *std::move(labels)})
                  : std::nullopt;
  }
  const std::optional<std::string_view> text = try_get_input_text(*body);
  if (!labels || !text) {
    return std::nullopt;
  }
  return RowExample{std::move(lock), *text, *std::move(labels)};
}

std::optional<std::string_view> ExampleReader::get_text(TupleTableSlot* row) const {
  const std::optional<Datum> body = body_.get_text(row);
  return body ? try_get_input_text(*body) : std::nullopt;
}

std::optional<LabelList> ExampleReader::get_labels(TupleTableSlot* row,
                                                   const Settings& settings) const {
  const std::optional<Datum> label = label_.get_text(row);
  return !label || is_blank(label) ? std::nullopt
                                   : find_labels(settings, try_get_utf8(*label).value_or(""));
}

bool ExampleReader::has_different_example(TupleTableSlot* old_row, TupleTableSlot* new_row) const {
  if (label_.has_different_text(old_row, new_row)) {
    return true;
  }
  return !is_blank(label_.get_text(new_row)) &&
         (body_.has_different_text(old_row, new_row) ||
          (model_.column() && model_.column()->has_different_text(old_row, new_row)));
}

void ExampleReader::warn_not_trained(std::string_view model_name) const {
  static backend::OncePerStatement warning;
  if (warning.try_claim()) {
    pg::report_message(
        WARNING, ERRCODE_WARNING,
        "could not untrain a row of table " + pg::format_relation_name(table_id_) +
            ": its feature counts are not in model " + quote_value(model_name),
        "An ICU upgrade, writes while triggers were disabled, or restoring only the table can "
        "cause this. Call connotation_refresh.");
  }
}

}  // namespace connotation::triggers
