// Reads and writes a column of a user's table for a trigger. A ColumnAccessor is valid for the
// lifetime of the memory context that was current at its construction.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/classifier/settings.hpp"
#include "extension/pg/cast.hpp"

namespace connotation::triggers {

// Compares two texts, of which either may be NULL. Does not detoast a value that an UPDATE left
// unchanged.
bool are_texts_different(std::optional<Datum> old_text, std::optional<Datum> new_text);

// Throws an error with `hint` if `table` has no column called `name`.
FormData_pg_attribute find_column(Relation table, const std::string& name, const char* hint);

class ColumnAccessor {
 public:
  // Throws as find_column() does.
  ColumnAccessor(Relation table, const std::string& name, const char* hint);

  [[nodiscard]] AttrNumber number() const { return attribute_.attnum; }
  [[nodiscard]] pg::TypeRef type() const { return {attribute().atttypid, attribute().atttypmod}; }
  [[nodiscard]] const FormData_pg_attribute& attribute() const { return attribute_; }
  [[nodiscard]] bool is_array() const { return is_array_; }

  // Returns, for example: column "body" of table "reviews".
  [[nodiscard]] std::string format_description() const;

  [[nodiscard]] pg::Value get_value(TupleTableSlot* row) const {
    slot_getsomeattrs(row, number());  // raises only if the slot has no such attribute
    const int index = number() - 1;
    return row->tts_isnull[index] ? pg::Value() : pg::Value::from_datum(row->tts_values[index]);
  }

  // Returns `value` cast to text, or std::nullopt for NULL.
  [[nodiscard]] std::optional<Datum> get_text(pg::Value value) const {
    const pg::Value text_value = value.isnull ? value : to_text_(value);
    return text_value.isnull ? std::nullopt : std::optional(text_value.value);
  }
  [[nodiscard]] std::optional<Datum> get_text(TupleTableSlot* row) const {
    return get_text(get_value(row));
  }

  [[nodiscard]] bool has_different_text(TupleTableSlot* old_row, TupleTableSlot* new_row) const {
    return are_texts_different(get_text(old_row), get_text(new_row));
  }

  // The members of `columns` are offset as in TriggerData::tg_updatedcols.
  [[nodiscard]] bool is_in(const Bitmapset* columns) const {
    return bms_is_member(number() - FirstLowInvalidHeapAttributeNumber, columns);
  }

  // Returns `labels` as a value of the column's type. There must be exactly one unless the column
  // is an array. Throws unless the value round-trips to `labels`.
  [[nodiscard]] pg::Value make_label_value(const Settings& settings,
                                           std::span<const LabelId> labels) const;

  // The same, but returns NULL instead of throwing.
  [[nodiscard]] pg::Value try_make_label_value(const Settings& settings,
                                               std::span<const LabelId> labels) const;

  // Whether `value` spells `labels`, in any order.
  [[nodiscard]] bool has_labels(pg::Value value, const Settings& settings,
                                std::span<const LabelId> labels) const;

  // Returns the value of a row without a prediction: NULL or, in a NOT NULL column, an empty string
  // or array.
  [[nodiscard]] pg::Value make_empty_label() const;

 private:
  [[nodiscard]] Oid get_text_type() const { return is_array_ ? TEXTARRAYOID : TEXTOID; }

  Oid table_id_;
  FormData_pg_attribute attribute_;  // copied, because a relcache rebuild can free the original
  pg::Cast to_text_;
  bool is_array_;
};

// Error hints for a missing column, at installation and afterwards. A trigger follows a renamed
// column unless event triggers were disabled.
inline constexpr const char* kColumnNameHint =
    "Give a column's name exactly as the table has it, without double quotes.";
inline constexpr const char* kMissingTriggerColumnHint =
    "A connotation trigger uses this column. Rename it back, or call connotation_detach on the "
    "table and install the trigger again.";

}  // namespace connotation::triggers
