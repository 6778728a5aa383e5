#include "extension/triggers/restore_filter.hpp"

#include <cstdint>
#include <utility>
#include <vector>

#include "core/common/message_format.hpp"
#include "extension/operations/count_origin.hpp"
#include "extension/operations/trigger_checks.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/recoverable.hpp"
#include "extension/storage/settings_table.hpp"
#include "extension/triggers/drift.hpp"
#include "extension/triggers/trigger_table.hpp"

namespace connotation::triggers {
namespace {

// Spares a dump with many statements, partitions or models from scanning the tables for each.
struct RestoreState {
  Oid root_table = InvalidOid;
  bool has_sent_notice = false;

  // By model, the number of its texts whose rows have yet to be restored. An entry is erased when
  // it falls to 0, because the session may go on to another dump, or roll back and retry.
  std::map<std::string, std::int64_t> missing_row_counts;
};

RestoreState& get_restore_state() {
  static RestoreState& state = *new RestoreState;
  return state;
}

bool has_training(const std::string& model_name) {
  const ModelConfigPtr config = storage::get_model_config(model_name);
  const operations::OriginSummary summary =
      operations::summarize_origins(model_name, config->settings());
  return summary.has_table_scan || !summary.table_totals.empty() || summary.direct_text_count > 0;
}

// Skips unreadable models, which must not fail the restore of other models' rows.
operations::ModelNames list_trained_models(const InstalledTrigger& trigger) {
  operations::ModelNames names;
  for (const std::string& name : storage::list_model_names()) {
    pg::run_recoverable([&] {
      if (operations::may_train_model(trigger, name) && has_training(name)) {
        names.insert(name);
      }
    });
  }
  return names;
}

}  // namespace

RestoreFilter::RestoreFilter(const TriggerData& event)
    : trigger_(storage::find_installed_trigger(event.tg_trigger->tgoid).value()) {
  const std::vector<Oid> ancestors = list_partition_ancestors(trigger_.relation);
  if (const Oid root_table = ancestors.empty() ? trigger_.relation : ancestors.back();
      get_restore_state().root_table != root_table) {
    reset_session_state();
    get_restore_state().root_table = root_table;
  }
}

void RestoreFilter::reset_session_state() { get_restore_state() = {}; }

bool RestoreFilter::should_skip_row(const storage::ModelLock& lock) {
  const std::string& name = lock.model_name();
  if (!is_skipped_by_model_.contains(name)) {
    is_skipped_by_model_.emplace(name, does_dump_include_model(lock));
  }
  if (!is_skipped_by_model_.at(name)) {
    return false;
  }
  RestoreState& state = get_restore_state();
  if (const auto entry = state.missing_row_counts.find(name);
      entry != state.missing_row_counts.end() && --entry->second <= 0) {
    state.missing_row_counts.erase(entry);
  }
  if (!std::exchange(state.has_sent_notice, true)) {
    // A dump sets client_min_messages to warning, which hides a NOTICE but not an INFO.
    pg::report_message(INFO, ERRCODE_SUCCESSFUL_COMPLETION,
                       "restored rows of table " + pg::format_relation_name(state.root_table) +
                           " are not trained on, because a dump of model " + quote_value(name) +
                           " has their counts",
                       "If the dump does not include the models, call connotation_refresh.");
  }
  return true;
}

bool RestoreFilter::does_dump_include_model(const storage::ModelLock& lock) const {
  const std::string& name = lock.model_name();
  auto& missing_row_counts = get_restore_state().missing_row_counts;
  if (!missing_row_counts.contains(name)) {
    // One table holds the counts of all models, so an empty model beside a trained one gets none.
    const operations::ModelNames trained_models = list_trained_models(trigger_);
    if (trained_models.empty()) {
      return true;
    }
    if (trained_models.contains(name)) {
      missing_row_counts.merge(count_missing_rows(trained_models));
    }
  }
  return missing_row_counts[name] > 0;
}

}  // namespace connotation::triggers
