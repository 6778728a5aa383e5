// The BEFORE INSERT OR UPDATE row trigger that connotation_auto_label installs.
//
// It tells a supplied label from a prediction by the row's old and new values, because an ORM names
// every column in SET. docs/triggers.md has the rules.
#include "extension/triggers/auto_label.hpp"

#include <array>
#include <map>
#include <utility>

#include "core/common/hash.hpp"
#include "extension/backend/once_per_statement.hpp"
#include "extension/triggers/replaced_predictions.hpp"
#include "extension/triggers/row_classifier.hpp"
#include "extension/triggers/trigger_table.hpp"

namespace connotation::triggers {
namespace {

const BackfillScope* unclaimed_backfill = nullptr;

// Whether the executor has stored `row`, which a BEFORE INSERT trigger saw, in `table`. A
// speculative insertion that was cancelled leaves a TID too, but no visible row.
bool is_stored(Relation table, TupleTableSlot* row) {
  return ItemPointerIsValid(&row->tts_tid) && pg::call([&] {
           TupleTableSlot* const stored_row = table_slot_create(table, nullptr);
           const bool is_visible =
               table_tuple_fetch_row_version(table, &row->tts_tid, SnapshotSelf, stored_row);
           ExecDropSingleTupleTableSlot(stored_row);
           return is_visible;
         });
}

// An UPDATE that moves a row to another partition then fires the INSERT trigger of that one. This
// identifies the label and the probability of the last row that was updated in a partition.
std::uint64_t& get_last_updated_hash(const std::string& label_column) {
  static auto& hashes = *new std::map<std::string, std::uint64_t>;
  return hashes[label_column];
}

std::uint64_t hash_text(std::optional<Datum> text) {
  return text ? hash_bytes(pg::get_bytes(*text)) : 0;
}

// Call-site state, constructed once per statement and table.
class AutoLabelTrigger {
 public:
  explicit AutoLabelTrigger(const TriggerData& event)
      : AutoLabelTrigger(event, storage::get_trigger_arguments(*event.tg_trigger)) {}

  HeapTuple handle_insert(const TriggerData& event) {
    const TriggerTuple row{event.tg_trigtuple, event.tg_trigslot};
    const bool should_predict = overwrite_ || !has_label(row.slot);
    last_predicted_insert_ = should_predict ? row.slot : nullptr;
    if (should_predict) {
      return store_values(row, predict_values(row.slot));
    }
    return has_probability(row.slot) && !may_have_copied_prediction(row.slot)
               ? store_values(row, {label_column_.get_value(row.slot), {}})
               : row.tuple;
  }

  HeapTuple handle_update(const TriggerData& event) {
    const TriggerTuple row{event.tg_newtuple, event.tg_newslot};
    const std::optional<LabelValues> values =
        backfill_ != nullptr ? choose_backfill_values(row.slot) : choose_update_values(event);
    if (probability_ && event.tg_relation->rd_rel->relispartition) {
      last_updated_hash_ = hash_updated_values(values ? *values : get_values(row.slot));
    }
    if (values) {
      return store_values(row, *values);
    }
    return backfill_ != nullptr ? nullptr : row.tuple;
  }

 private:
  struct TriggerTuple {
    HeapTuple tuple;
    TupleTableSlot* slot;
  };
  struct ProbabilityColumn {
    ColumnAccessor column;
    pg::Cast cast_from_float8;
    pg::Cast cast_to_float8;
  };
  struct LabelValues {
    pg::Value label;
    pg::Value probability;
  };

  AutoLabelTrigger(const TriggerData& event, const TriggerArguments& arguments)
      : overwrite_(arguments.overwrite),
        backfill_(TRIGGER_FIRED_BY_UPDATE(event.tg_event)
                      ? BackfillScope::claim(event.tg_relation->rd_id, arguments.label_column)
                      : nullptr),
        label_column_(event.tg_relation, arguments.label_column, kMissingTriggerColumnHint),
        classifier_(event.tg_relation, arguments, label_column_),
        last_updated_hash_(get_last_updated_hash(arguments.label_column)) {
    if (!TRIGGER_FIRED_BEFORE(event.tg_event) || !TRIGGER_FIRED_FOR_ROW(event.tg_event) ||
        TRIGGER_FIRED_BY_DELETE(event.tg_event)) {
      throw_invalid_trigger_call();
    }
    if (!arguments.probability_column.empty()) {
      const ColumnAccessor column(event.tg_relation, arguments.probability_column,
                                  kMissingTriggerColumnHint);
      probability_.emplace(ProbabilityColumn{column, pg::Cast({FLOAT8OID}, column.type()),
                                             pg::Cast(column.type(), {FLOAT8OID})});
    }
  }

  // Returns std::nullopt to keep what the statement supplied.
  std::optional<LabelValues> choose_update_values(const TriggerData& event) {
    TupleTableSlot* const old_row = event.tg_trigslot;
    TupleTableSlot* const new_row = event.tg_newslot;
    const bool is_stale = has_replaced_prediction(old_row, new_row);
    const bool ignores_new_label = has_excluded_label(event) || is_stale;
    TupleTableSlot* const label_row = ignores_new_label ? old_row : new_row;
    const Bitmapset* const assigned = event.tg_updatedcols;
    // Decided without the old text, so that a row on which body_expression fails can be corrected.
    if (classifier_.reads_any(assigned) &&
        (overwrite_ || (!has_label(label_row) && !has_probability(new_row)))) {
      return predict_values(new_row);
    }
    const bool input_changed = classifier_.has_different_input(old_row, new_row);
    const bool label_changed = label_column_.has_different_text(old_row, label_row);
    if (input_changed && !overwrite_ && has_probability(new_row) && (is_stale || !label_changed)) {
      record_replaced_prediction(hash_prediction(new_row, new_row));
    }

    if (overwrite_ || !has_label(label_row)) {
      const bool should_predict = input_changed || label_changed || label_column_.is_in(assigned) ||
                                  classifier_.reads_any(assigned) ||
                                  (overwrite_ && has_different_probability(old_row, new_row));
      return should_predict ? std::optional(predict_values(new_row)) : std::nullopt;
    }
    if (label_changed) {
      // One UPDATE can store a prediction with its probability, as connotation_predict gives it.
      return !has_probability(new_row) || has_current_prediction(new_row)
                 ? std::nullopt
                 : std::optional(LabelValues{label_column_.get_value(new_row), {}});
    }
    if (input_changed && is_labelled_by_model(old_row)) {
      return predict_values(new_row);
    }
    // An ORM also writes back the probability that a correction cleared.
    if (input_changed || ignores_new_label ||
        (!has_probability(old_row) && has_probability(new_row) &&
         !has_current_prediction(new_row))) {
      return get_values(old_row);
    }
    return std::nullopt;
  }

  // Whether `new_row` has the label and the probability that the row had before its text became
  // that of `old_row`. An ORM that does not read the new label back writes those at its next save.
  bool has_replaced_prediction(TupleTableSlot* old_row, TupleTableSlot* new_row) const {
    return !overwrite_ && has_fractional_probability(new_row) &&
           has_different_probability(old_row, new_row) &&
           is_replaced_prediction(hash_prediction(old_row, new_row));
  }

  // Whether the label and the probability that an INSERT supplied can be those of a labelled row
  // that is restored, copied, or moved between partitions.
  bool may_have_copied_prediction(TupleTableSlot* row) {
    if (is_restoring_dump() || last_updated_hash_ == hash_updated_values(get_values(row))) {
      return true;
    }
    if (!has_fractional_probability(row)) {
      return has_current_prediction(row);
    }
    const RowClassifier::Result result = classifier_.classify(row);
    return !result.is_model_ready || (result.labels && classifier_.has_labels(row, *result.labels));
  }

  [[nodiscard]] std::uint64_t hash_values(const LabelValues& values) const {
    return hash_pair(
        hash_text(label_column_.get_text(values.label)),
        probability_ ? hash_text(probability_->column.get_text(values.probability)) : 0);
  }

  std::uint64_t hash_prediction(TupleTableSlot* text_row, TupleTableSlot* label_row) const {
    return hash_pair(hash_text(classifier_.get_text(text_row)) + MyDatabaseId,
                     hash_values(get_values(label_row)));
  }

  [[nodiscard]] std::uint64_t hash_updated_values(const LabelValues& values) const {
    return hash_pair(backend::get_statement_id(), hash_values(values));
  }

  // Returns std::nullopt to skip the row. It may have been labelled since the backfill selected it.
  std::optional<LabelValues> choose_backfill_values(TupleTableSlot* row) {
    const bool had_label = has_label(row);
    if (had_label && !(backfill_->should_relabel() && (overwrite_ || is_labelled_by_model(row)))) {
      return std::nullopt;
    }
    const LabelValues values = predict_values(row);
    return has_values(row, values) ? std::nullopt : std::optional(values);
  }

  // Whether this is the UPDATE of an INSERT ... ON CONFLICT, and has the label that this trigger
  // gave to the row "excluded". The executor passes that row's slot to the INSERT trigger, and
  // leaves it filled. A MERGE also alternates both events, but stores or overwrites the row first.
  bool has_excluded_label(const TriggerData& event) {
    TupleTableSlot* const excluded = std::exchange(last_predicted_insert_, nullptr);
    return excluded != nullptr && excluded != event.tg_newslot && !TTS_EMPTY(excluded) &&
           excluded->tts_tableOid == event.tg_relation->rd_id &&
           !is_stored(event.tg_relation, excluded) && label_column_.is_in(event.tg_updatedcols) &&
           !label_column_.has_different_text(excluded, event.tg_newslot);
  }

  bool has_label(TupleTableSlot* row) const { return !is_blank(label_column_.get_text(row)); }

  bool has_probability(TupleTableSlot* row) const {
    return probability_ && !probability_->column.get_value(row).isnull;
  }

  // Applications give a person's label a probability of 1, or leave a default of 0.
  bool has_fractional_probability(TupleTableSlot* row) const {
    if (!probability_ || !has_probability(row)) {
      return false;
    }
    const double probability =
        DatumGetFloat8(probability_->cast_to_float8(probability_->column.get_value(row)).value);
    return probability > 0 && probability < 1;
  }

  bool is_labelled_by_model(TupleTableSlot* row) {
    if (has_probability(row)) {
      return true;
    }
    // A NOT NULL array column stores a missing prediction as an empty array.
    const bool may_lack_prediction =
        label_column_.is_array() && label_column_.attribute().attnotnull &&
        !are_texts_different(label_column_.get_text(row), pg::Value("{}").value);
    if (probability_ && !may_lack_prediction) {
      return false;
    }
    const std::optional<std::vector<LabelId>> labels = classifier_.classify(row).labels;
    return labels ? !probability_ && classifier_.has_labels(row, *labels) : may_lack_prediction;
  }

  bool has_different_probability(TupleTableSlot* old_row, TupleTableSlot* new_row) const {
    return probability_ && probability_->column.has_different_text(old_row, new_row);
  }

  bool has_current_prediction(TupleTableSlot* row) { return has_values(row, predict_values(row)); }

  bool has_values(TupleTableSlot* row, const LabelValues& values) const {
    const auto has_value = [&](const ColumnAccessor& column, pg::Value value) {
      const pg::Value stored = column.get_value(row);
      return stored.isnull || value.isnull
                 ? stored.isnull == value.isnull
                 : !are_texts_different(column.get_text(stored), column.get_text(value));
    };
    return has_value(label_column_, values.label) &&
           (!probability_ || has_value(probability_->column, values.probability));
  }

  LabelValues get_values(TupleTableSlot* row) const {
    return {label_column_.get_value(row),
            probability_ ? probability_->column.get_value(row) : pg::Value()};
  }

  LabelValues predict_values(TupleTableSlot* row) {
    const RowClassifier::Result result = classifier_.classify(row);
    pg::Value label = result.labels ? classifier_.get_label_value(*result.labels) : pg::Value();
    if (label.isnull) {
      label = label_column_.get_value(row);
      if (has_label(row) || (label.isnull && label_column_.attribute().attnotnull)) {
        label = label_column_.make_empty_label();
      }
    }
    return {label, probability_ ? probability_->cast_from_float8(result.probability) : pg::Value()};
  }

  [[nodiscard]] HeapTuple store_values(const TriggerTuple& row, const LabelValues& values) const {
    if (!probability_ && values.label.isnull && label_column_.get_value(row.slot).isnull) {
      return row.tuple;
    }
    std::array<int, 2> columns{label_column_.number(),
                               probability_ ? probability_->column.number() : 0};
    std::array<Datum, 2> datums{values.label.value, values.probability.value};
    std::array<bool, 2> nulls{values.label.isnull, values.probability.isnull};
    return pg::call([&] {
      return heap_modify_tuple_by_cols(row.tuple, row.slot->tts_tupleDescriptor,
                                       probability_ ? 2 : 1, columns.data(), datums.data(),
                                       nulls.data());
    });
  }

  bool overwrite_;
  const BackfillScope* backfill_;
  ColumnAccessor label_column_;
  std::optional<ProbabilityColumn> probability_;
  RowClassifier classifier_;
  std::uint64_t& last_updated_hash_;

  // The slot of the last inserted row, if no label was supplied for it.
  TupleTableSlot* last_predicted_insert_ = nullptr;
};

}  // namespace

BackfillScope::BackfillScope(Oid table, std::string label_column, bool relabel)
    : table_(table), label_column_(std::move(label_column)), relabel_(relabel) {
  unclaimed_backfill = this;
}

BackfillScope::~BackfillScope() { unclaimed_backfill = nullptr; }

const BackfillScope* BackfillScope::claim(Oid table, const std::string& label_column) {
  const bool applies = unclaimed_backfill != nullptr && unclaimed_backfill->table_ == table &&
                       unclaimed_backfill->label_column_ == label_column;
  return applies ? std::exchange(unclaimed_backfill, nullptr) : nullptr;
}

SQL_FUNCTION(connotation_label_row_0_2) {
  const TriggerData& event = get_trigger_data(args);
  auto& trigger = pg::get_call_site_state<AutoLabelTrigger>(args, event);
  return pg::Value::from_datum(PointerGetDatum(TRIGGER_FIRED_BY_INSERT(event.tg_event)
                                                   ? trigger.handle_insert(event)
                                                   : trigger.handle_update(event)));
}

}  // namespace connotation::triggers
