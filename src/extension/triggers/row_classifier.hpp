// Predicts the label of a row for the auto-label trigger.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "extension/triggers/row_model.hpp"

namespace connotation::triggers {

// A model that cannot be opened, an unreadable text and a label that does not fit the column are
// not errors, so that they cannot fail the user's write. Each gives no label, and a warning once
// per statement.
class RowClassifier {
 public:
  struct Result {
    // Of the model of the last call, most probable first. std::nullopt if the model abstains, and
    // empty if a multi-label model finds that none applies.
    std::optional<std::vector<LabelId>> labels = {};
    std::optional<double> probability = {};  // of the top-1 label, even below the threshold
    bool is_model_ready = false;
  };

  RowClassifier(Relation table, const TriggerArguments& arguments,
                const ColumnAccessor& label_column);

  // Computes the probability only if the trigger has a probability_column.
  Result classify(TupleTableSlot* row);

  // Returns `labels` as a value of the label column, or NULL if they do not fit.
  pg::Value get_label_value(std::span<const LabelId> labels);

  // Whether the label column of `row` spells `labels`.
  [[nodiscard]] bool has_labels(TupleTableSlot* row, std::span<const LabelId> labels) const;

  [[nodiscard]] std::optional<Datum> get_text(TupleTableSlot* row) const {
    return body_.get_text(row);
  }

  // The inputs are the text and the model name. The members of `columns` are as in TriggerData.
  [[nodiscard]] bool has_different_input(TupleTableSlot* old_row, TupleTableSlot* new_row) const;
  [[nodiscard]] bool reads_any(const Bitmapset* columns) const;

 private:
  Classifier* find_classifier(const operations::Model& model);
  std::optional<std::string_view> get_readable_text(Datum text) const;
  [[nodiscard]] pg::Value make_label_value(std::span<const LabelId> labels) const;
  void warn_not_labelled(const std::string& reason) const;

  MemoryContext memory_context_ = CurrentMemoryContext;
  Oid table_id_;
  std::optional<double> threshold_;
  bool needs_probability_;
  RowText body_;
  RowModel model_;
  const ColumnAccessor& label_column_;

  std::optional<std::string> opened_model_;  // the last one that could be opened
  std::set<std::string, std::less<>> unavailable_models_;
  ModelConfigPtr config_;

  // The values of the single labels used so far, by name. Rows of different models can alternate.
  std::map<std::string, pg::Value> values_by_name_;
  std::vector<const pg::Value*> values_by_id_;  // for config_; null until first use
};

}  // namespace connotation::triggers
