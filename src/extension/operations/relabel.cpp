#include "extension/operations/relabel.hpp"

#include <set>

#include "core/classifier/relabel.hpp"
#include "core/common/message_format.hpp"
#include "extension/operations/count_origin.hpp"
#include "extension/operations/trigger_checks.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/segment_replace.hpp"
#include "extension/storage/segment_rewrite.hpp"
#include "extension/storage/segment_table.hpp"
#include "extension/storage/settings_table.hpp"

namespace connotation::operations {
namespace {

struct ModelTotals {
  Totals all;
  Totals from_tables;
};

ModelTotals read_totals_by_origin(const storage::ExclusiveModelLock& lock) {
  const bool may_hide_table_counts = summarize_origins(lock).may_hide_table_counts();
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  const Settings& settings = lock.config()->settings();
  ModelTotals totals{Totals(settings.labels.size()), Totals(settings.labels.size())};
  for (const storage::SegmentHeader& segment :
       storage::list_segments(lock.model_name(), settings)) {
    totals.all.add(segment.totals);
    if (is_from_table(segment.origin) || may_hide_table_counts) {
      totals.from_tables.add(segment.totals);
    }
  }
  return totals;
}

// Whether a row that holds the old name of `label` no longer means that label's counts.
bool is_name_invalidated(const LabelSet& old_labels, const LabelMapping& mapping, LabelId label) {
  const std::optional<LabelId> new_id = mapping.new_ids()[label];
  return !new_id || mapping.new_labels().find(old_labels.names()[label]) != new_id;
}

// A row with such a name could not be untrained, so updating it to the new name would count it
// twice.
void check_source_rows_stay_valid(const storage::ExclusiveModelLock& lock,
                                  const LabelMapping& mapping, const Totals& table_totals) {
  const LabelSet& labels = lock.config()->labels();
  for (const auto& trigger : storage::list_installed_triggers(storage::TriggerType::train)) {
    if (!may_train_model(trigger, lock.model_name())) {
      continue;
    }
    for (LabelId label = 0; label < labels.size(); ++label) {
      if (table_totals.is_trained(label) && is_name_invalidated(labels, mapping, label)) {
        throw Error(ErrorCode::in_use,
                    std::string("cannot ") + (mapping.new_ids()[label] ? "rename" : "drop") +
                        " label " + quote_value(labels.names()[label]) + " of model " +
                        quote_value(lock.model_name()) + " while rows of its source table " +
                        pg::format_relation_name(trigger.relation) + " have it",
                    "In one transaction: call connotation_detach, change the label in the model "
                    "and in the rows, and call connotation_auto_train again.");
      }
    }
  }
}

void report_outdated_rows(const storage::ExclusiveModelLock& lock) {
  std::set<std::string> table_names;
  for (const auto& trigger : storage::list_installed_triggers(storage::TriggerType::label)) {
    if (trigger.arguments.model == lock.model_name()) {
      table_names.insert(pg::format_relation_name(trigger.relation));
    }
  }
  for (const std::string& name : table_names) {
    pg::report_message(NOTICE, ERRCODE_SUCCESSFUL_COMPLETION,
                       "the existing rows of table " + name + " keep their labels",
                       "Update them, or call connotation_backfill with relabel => true.");
  }
}

}  // namespace

void relabel_model(const storage::ExclusiveModelLock& lock, std::span<const LabelRename> renames,
                   std::span<const std::string> dropped_names) {
  const Settings& old_settings = lock.config()->settings();
  const LabelMapping mapping(old_settings.labels, renames, dropped_names);
  if (mapping.new_labels().names() == old_settings.labels.names()) {
    return;
  }
  const Settings settings = relabel_settings(old_settings, mapping);
  const ModelTotals totals = read_totals_by_origin(lock);
  check_can_merge_labels(old_settings, totals.all, mapping);
  check_source_rows_stay_valid(lock, mapping, totals.from_tables);

  const std::optional<LabelIdMap> fit_ids = make_fit_id_map(totals.all, mapping.new_ids());
  storage::rewrite_segments(lock, lock, {settings, mapping.new_ids(), fit_ids});
  storage::save_settings(lock, settings);
  if (totals.all.is_fitted() && !fit_ids) {
    pg::report_message(WARNING, ERRCODE_WARNING,
                       "model " + quote_value(lock.model_name()) +
                           " is no longer fitted, because a trained label was merged or dropped",
                       "It now classifies from its counts. Call connotation_fit again.");
  }
  report_outdated_rows(lock);
}

}  // namespace connotation::operations
