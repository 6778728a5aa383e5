// The triggers that connotation_auto_train installs. They keep models in sync with a source table:
// an AFTER row trigger untrains the old row and trains the new row, and two statement triggers
// handle TRUNCATE. A row that moves to another partition is deleted from one and inserted into the
// other.
//
// They take only ModelLock, even to untrain: the row lock already prevents two transactions from
// untraining the same text.
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "extension/backend/once_per_statement.hpp"
#include "extension/operations/train.hpp"
#include "extension/pg/guc_scope.hpp"
#include "extension/triggers/restore_filter.hpp"
#include "extension/triggers/row_untrainer.hpp"
#include "extension/triggers/table_counts.hpp"
#include "extension/triggers/trigger_table.hpp"

namespace connotation::triggers {
namespace {

struct DeferredUntrain {
  std::string text;
  LabelList labels;
  TransactionId transaction_id;
  SubTransactionId subtransaction_id;
};

// State shared by all auto-train triggers during a top-level statement.
struct StatementState {
  // Trigger events can arrive out of order: a trigger or function may delete a row that its
  // statement just wrote, before the row is trained. Untraining that row either finds no counts, or
  // subtracts the counts of another row, whose own untraining then finds none. In both cases the
  // counts are added before the outer statement ends, so failed untrains are queued here by model
  // and retried. Entries that remain at the end were never trained, and are discarded.
  std::map<std::string, std::vector<DeferredUntrain>> deferred_untrains;

  std::map<std::string, RowUntrainer> untrainers;  // by model

  // True once a row written by the current transaction has been deleted or updated.
  bool may_be_out_of_order = false;

  // By table and label column, the subtransaction that fired BEFORE TRUNCATE, until AFTER TRUNCATE
  // fires. Other triggers can write to the table between the two events, and a row event does not
  // show whether the table has been truncated yet. BEFORE TRUNCATE therefore untrains all rows,
  // AFTER TRUNCATE trains the rows that exist, and row events in between are ignored.
  std::map<std::pair<Oid, std::string>, TransactionId> truncations;
};

StatementState& get_statement_state() {
  static StatementState& state = *new StatementState;
  static std::pair<TransactionId, TimestampTz> cached_statement;
  if (const std::pair current_statement(GetTopTransactionIdIfAny(), backend::get_statement_id());
      cached_statement != current_statement) {
    cached_statement = current_statement;
    state = {};
  }
  return state;
}

TransactionId assign_transaction_id() {
  return pg::call([] { return GetCurrentTransactionId(); });
}

// Stops at the first failure, because every entry succeeds after the statement's last training
// update.
void retry_deferred_untrains(const storage::ModelLock& lock) {
  auto& queues = get_statement_state().deferred_untrains;
  const auto queue = queues.find(lock.model_name());
  if (queue == queues.end()) {
    return;
  }
  for (std::vector<DeferredUntrain>& entries = queue->second; !entries.empty();
       entries.pop_back()) {
    const DeferredUntrain& entry = entries.back();
    const bool is_rolled_back = !TransactionIdIsCurrentTransactionId(entry.transaction_id);
    // An entry from outside the current subtransaction stays queued: its untrain would be lost if
    // only this subtransaction were rolled back.
    if (!is_rolled_back && (entry.subtransaction_id < GetCurrentSubTransactionId() ||
                            !try_untrain_example({lock, entry.text, entry.labels}))) {
      return;
    }
  }
}

// Call-site state, constructed once per statement and table.
class AutoTrainTrigger {
 public:
  explicit AutoTrainTrigger(const TriggerData& event)
      : source_{event.tg_relation->rd_id, storage::get_trigger_arguments(*event.tg_trigger)},
        truncation_key_(source_.table, source_.arguments.label_column),
        reader_(event.tg_relation, source_.arguments) {
    const bool is_supported_event =
        TRIGGER_FIRED_BY_TRUNCATE(event.tg_event) ||
        (TRIGGER_FIRED_AFTER(event.tg_event) && TRIGGER_FIRED_FOR_ROW(event.tg_event));
    if (!is_supported_event || event.tg_relation->rd_rel->relkind != RELKIND_RELATION) {
      throw_invalid_trigger_call();
    }
    if (TRIGGER_FIRED_BY_INSERT(event.tg_event) && is_restoring_dump()) {
      restore_filter_.emplace(event);
    } else {
      RestoreFilter::reset_session_state();
    }
  }

  void handle_event(const TriggerData& event) {
    if (TRIGGER_FIRED_FOR_ROW(event.tg_event)) {
      if (!is_truncating()) {
        handle_row_event(event);
      }
    } else if (TRIGGER_FIRED_BEFORE(event.tg_event)) {
      untrain_source_rows({&source_, 1});
      const TransactionId transaction_id = assign_transaction_id();
      get_statement_state().truncations[truncation_key_] = transaction_id;
    } else if (is_truncating()) {
      get_statement_state().truncations.erase(truncation_key_);
      train_source_rows({&source_, 1});
    }
  }

 private:
  [[nodiscard]] bool is_truncating() const {
    const auto& truncations = get_statement_state().truncations;
    const auto entry = truncations.find(truncation_key_);
    return entry != truncations.end() && TransactionIdIsCurrentTransactionId(entry->second);
  }

  void handle_row_event(const TriggerData& event) {
    const pg::OutputGucScope output_guc_scope;
    const bool is_insert = TRIGGER_FIRED_BY_INSERT(event.tg_event);
    TupleTableSlot* const old_row = is_insert ? nullptr : event.tg_trigslot;
    TupleTableSlot* const new_row = is_insert ? event.tg_trigslot : event.tg_newslot;
    if (old_row != nullptr && new_row != nullptr &&
        !reader_.has_different_example(old_row, new_row)) {
      return;
    }
    if (old_row != nullptr) {
      untrain_row(old_row);
    }
    if (new_row != nullptr) {
      train_row(new_row);
    }
  }

  void train_row(TupleTableSlot* row) {
    if (const std::optional<RowExample> example = reader_.read(row, RowChange::added);
        example && !(restore_filter_ && restore_filter_->should_skip_row(example->lock))) {
      operations::train_text(example->lock, example->text, example->labels,
                             storage::CountOrigin::table_change);
      retry_deferred_untrains(example->lock);
    }
  }

  void untrain_row(TupleTableSlot* row) const {
    const std::optional<RowExample> example = reader_.read(row, RowChange::removed);
    if (!example) {
      return;
    }
    StatementState& state = get_statement_state();
    state.may_be_out_of_order =
        state.may_be_out_of_order || TransactionIdIsCurrentTransactionId(get_row_xmin(row));
    if (state.untrainers[example->lock.model_name()].try_untrain(*example)) {
      return;
    }
    if (state.may_be_out_of_order) {
      state.deferred_untrains[example->lock.model_name()].push_back(
          {std::string(example->text), example->labels, assign_transaction_id(),
           GetCurrentSubTransactionId()});
    } else {
      reader_.warn_not_trained(example->lock.model_name());
    }
  }

  SourceTable source_;
  std::pair<Oid, std::string> truncation_key_;
  ExampleReader reader_;
  std::optional<RestoreFilter> restore_filter_;
};

}  // namespace

SQL_FUNCTION(connotation_learn_row_0_2) {
  const TriggerData& event = get_trigger_data(args);
  pg::get_call_site_state<AutoTrainTrigger>(args, event).handle_event(event);
  return pg::return_void();
}

}  // namespace connotation::triggers
