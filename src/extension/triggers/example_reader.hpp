// Reads the rows of a source table as training examples.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/model/label_list.hpp"
#include "extension/storage/model_lock.hpp"
#include "extension/triggers/row_model.hpp"

namespace connotation::triggers {

struct RowExample {
  storage::ModelLock lock;  // on a model that exists
  std::string_view text;
  LabelList labels;
};

enum class RowChange : std::uint8_t { added, removed };

// Use it inside a pg::OutputGucScope, so that a row always has the same texts.
class ExampleReader {
 public:
  ExampleReader(Relation table, const TriggerArguments& arguments);

  [[nodiscard]] const RowText& body() const { return body_; }
  [[nodiscard]] const RowModel& model() const { return model_; }

  // Returns std::nullopt if `row` has no text, no label or no model. An unknown label or an invalid
  // text is an error in an added row. A removed row with one was never trained, and is skipped.
  std::optional<RowExample> read(TupleTableSlot* row, RowChange change) const;

  // These take no lock, and return std::nullopt for a value that cannot be trained on.
  std::optional<std::string_view> get_text(TupleTableSlot* row) const;
  std::optional<LabelList> get_labels(TupleTableSlot* row, const Settings& settings) const;

  // Like read(), this does not evaluate the text of an unlabelled row.
  bool has_different_example(TupleTableSlot* old_row, TupleTableSlot* new_row) const;

  // Warns once per statement that a row's counts are not in its model. An error would make the row
  // impossible to delete.
  void warn_not_trained(std::string_view model_name) const;

 private:
  Oid table_id_;
  RowText body_;
  RowText label_;
  RowModel model_;
};

}  // namespace connotation::triggers
