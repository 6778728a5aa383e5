#include "extension/triggers/row_classifier.hpp"

#include "core/common/assert.hpp"
#include "core/common/message_format.hpp"
#include "core/training/label_parser.hpp"
#include "extension/backend/input_text.hpp"
#include "extension/backend/once_per_statement.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/recoverable.hpp"
#include "extension/storage/corruption.hpp"

namespace connotation::triggers {

RowClassifier::RowClassifier(Relation table, const TriggerArguments& arguments,
                             const ColumnAccessor& label_column)
    : table_id_(table->rd_id),
      threshold_(arguments.threshold),
      needs_probability_(!arguments.probability_column.empty()),
      body_(RowText::make_body(table, TriggerType::label, arguments, kMissingTriggerColumnHint)),
      model_(table, TriggerType::label, arguments, kMissingTriggerColumnHint),
      label_column_(label_column) {
  if (threshold_) {
    check_threshold(*threshold_);
  }
}

RowClassifier::Result RowClassifier::classify(TupleTableSlot* row) {
  // The expression can run SQL, which would invalidate the classifier.
  const std::optional<Datum> body = body_.get_text(row);
  const std::optional<operations::Model> model = model_.open(row);
  Classifier* const classifier = model ? find_classifier(*model) : nullptr;
  const std::optional<std::string_view> text =
      classifier != nullptr && body ? get_readable_text(*body) : std::nullopt;
  if (!text) {
    return {};
  }
  if (config_ != classifier->shared_config()) {
    config_ = classifier->shared_config();
    values_by_id_.assign(config_->labels().size(), nullptr);
  }
  const Prediction* const prediction = classifier->predict(*text, backend::get_scoring_state());
  if (prediction == nullptr) {
    return {.is_model_ready = classifier->ready()};
  }
  std::vector<LabelId> labels = classifier->select_labels(*prediction, threshold_);
  if (!label_column_.is_array() && labels.size() > 1) {
    labels.erase(labels.begin() + 1, labels.end());
  }
  const bool abstains =
      labels.empty() && !(config_->settings().multi_label && label_column_.is_array());
  std::optional<double> probability;
  if (needs_probability_) {
    probability = prediction->get_answer_probability(
        labels.empty() ? std::nullopt : std::optional(labels.front()));
  }
  return {abstains ? std::nullopt : std::optional(std::move(labels)), probability, true};
}

Classifier* RowClassifier::find_classifier(const operations::Model& model) {
  if (model.name() == opened_model_) [[likely]] {
    return &model.get_classifier();
  }
  if (unavailable_models_.contains(model.name())) {
    return nullptr;
  }
  Classifier* classifier = nullptr;
  const std::optional<Error> error =
      pg::run_recoverable([&] { classifier = &model.get_classifier(); });
  if (!error) {
    opened_model_ = model.name();
    return classifier;
  }
  if (error->code == ErrorCode::unknown_object) {
    model_.warn_unavailable(model.name());
  } else if (storage::is_unreadable_model(*error)) {
    warn_not_labelled(error->what());
  } else {
    throw Error(*error);
  }
  unavailable_models_.emplace(model.name());
  return nullptr;
}

std::optional<std::string_view> RowClassifier::get_readable_text(Datum text) const {
  std::optional<std::string_view> utf8;
  std::size_t byte_count = toast_raw_datum_size(text) - VARHDRSZ;
  if (byte_count <= kMaxTextBytes) [[likely]] {
    if (GetDatabaseEncoding() == PG_UTF8) [[likely]] {
      return backend::get_input_text(text);
    }
    utf8 = try_get_utf8(text);
    byte_count = utf8 ? utf8->size() : 0;
  }
  if (byte_count > kMaxTextBytes) {
    warn_not_labelled("its text of " + std::to_string(byte_count) + " bytes is too long");
    return std::nullopt;
  }
  if (!utf8) {
    warn_not_labelled("its text cannot be converted to UTF-8");
  }
  return utf8;
}

pg::Value RowClassifier::make_label_value(std::span<const LabelId> labels) const {
  const pg::Value value = label_column_.try_make_label_value(config_->settings(), labels);
  if (value.isnull) {
    const LabelList sorted_labels(std::vector(labels.begin(), labels.end()));
    warn_not_labelled(describe_labels(list_label_names(config_->labels(), sorted_labels)) +
                      (labels.size() > 1 ? " do" : " does") + " not fit the type " +
                      label_column_.type().name());
  }
  return value;
}

// Only single labels are cached, because the number of combinations is unbounded.
pg::Value RowClassifier::get_label_value(std::span<const LabelId> labels) {
  if (labels.size() != 1) {
    return make_label_value(labels);
  }
  const LabelId label = labels.front();
  CONNOTATION_ASSERT(label < values_by_id_.size());
  if (values_by_id_[label] == nullptr) [[unlikely]] {
    const auto [entry, is_new] = values_by_name_.try_emplace(config_->labels().names()[label]);
    if (is_new) {
      const pg::MemoryContextScope context_scope(memory_context_);
      entry->second = make_label_value(labels);
    }
    values_by_id_[label] = &entry->second;
  }
  return *values_by_id_[label];
}

bool RowClassifier::has_labels(TupleTableSlot* row, std::span<const LabelId> labels) const {
  return label_column_.has_labels(label_column_.get_value(row), config_->settings(), labels);
}

bool RowClassifier::has_different_input(TupleTableSlot* old_row, TupleTableSlot* new_row) const {
  return body_.has_different_text(old_row, new_row) ||
         (model_.column() && model_.column()->has_different_text(old_row, new_row));
}

bool RowClassifier::reads_any(const Bitmapset* columns) const {
  return body_.reads_any(columns) || (model_.column() && model_.column()->reads_any(columns));
}

void RowClassifier::warn_not_labelled(const std::string& reason) const {
  static backend::OncePerStatement warning;
  if (warning.try_claim()) {
    pg::report_message(
        WARNING, ERRCODE_WARNING,
        "could not label a row of table " + pg::format_relation_name(table_id_) + ": " + reason);
  }
}

}  // namespace connotation::triggers
