#include "extension/triggers/drift.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "extension/backend/scoring_state.hpp"
#include "extension/operations/count_origin.hpp"
#include "extension/operations/trigger_checks.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/pending_table.hpp"
#include "extension/triggers/table_counts.hpp"

namespace connotation::triggers {
namespace {

struct RowTotals {
  ModelConfigPtr config;
  Totals totals;  // without extra weights
};

using RowTotalsByModel = std::map<std::string, RowTotals, std::less<>>;

void add_model(RowTotalsByModel& models, std::string_view name) {
  if (const ModelConfigPtr config = storage::find_model_config(name)) {
    models.emplace(name, RowTotals{config, Totals(config->labels().size())});
  }
}

void add_row(RowTotals& model, const ExampleReader& reader, TupleTableSlot* row) {
  const ModelConfig& config = *model.config;
  const std::optional<LabelList> labels = reader.get_labels(row, config.settings());
  const std::optional<std::string_view> text = labels ? reader.get_text(row) : std::nullopt;
  if (!labels || !text) {
    return;
  }
  ScoringState& state = backend::get_scoring_state();
  if (const TokenizedText tokens = config.tokenize(*text, state); count_words(tokens) > 0) {
    const auto feature_count = std::ssize(config.method().extract_features(tokens, state.features));
    for_each_counted_label(config.settings(), *labels, [&](LabelId label) {
      model.totals.get_label(label).add({.texts = 1, .tokens = feature_count});
    });
  }
}

// A scan would otherwise show the rows in error messages, and lock the table, for any role.
bool may_scan_table(Oid table) {
  return pg::call([&] {
    return !isOtherTempNamespace(get_rel_namespace(table)) &&
           pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
           check_enable_rls(table, InvalidOid, true) != RLS_ENABLED;
  });
}

// Returns false if the current user may not scan the table.
bool try_add_rows(RowTotalsByModel& models, const InstalledTrigger& trigger, bool add_new_models) {
  if (!may_scan_table(trigger.relation)) {
    return false;
  }
  for_each_source_row(lock_source_tables({&trigger, 1}), {},
                      [&](const ExampleReader& reader, TupleTableSlot* row) {
                        const std::string_view name = reader.model().get_name(row).value_or("");
                        if (name.empty() || !(add_new_models || models.contains(name)) ||
                            !reader.model().may_use(name)) {
                          return;
                        }
                        if (!models.contains(name)) {
                          add_model(models, name);
                        }
                        if (const auto model = models.find(name); model != models.end()) {
                          add_row(model->second, reader, row);
                        }
                      });
  return true;
}

// Adds the rows of every trigger but `added_trigger` that trains one of `models`.
bool try_add_other_rows(RowTotalsByModel& models, Oid added_trigger) {
  operations::ModelNames names;
  for (const auto& entry : models) {
    names.insert(entry.first);
  }
  const std::vector<InstalledTrigger> triggers = operations::list_training_triggers(names);
  return std::all_of(triggers.begin(), triggers.end(), [&](const InstalledTrigger& trigger) {
    return trigger.id == added_trigger || try_add_rows(models, trigger, false);
  });
}

bool has_drifted(const std::string& model_name, const RowTotals& rows) {
  if (storage::may_have_pending_rows() &&
      storage::PendingScan(model_name, GetActiveSnapshot()).next()) {
    return false;
  }
  operations::OriginSummary summary =
      operations::summarize_origins(model_name, rows.config->settings());
  bool differs = false;
  summary.table_totals.for_each_label([&](LabelId label, const LabelTotals& stored) {
    const LabelTotals expected = rows.totals.get_label(label);
    differs = differs || stored.texts != expected.texts || stored.tokens != expected.tokens;
  });
  return (differs || summary.table_totals.texts() != rows.totals.texts()) &&
         !summary.may_hide_table_counts();
}

}  // namespace

std::optional<std::string> find_drifted_model(const InstalledTrigger& trigger) {
  if (!may_scan_table(trigger.relation)) {
    return std::nullopt;
  }
  // An older snapshot would miss the rows of a table that was rewritten before the lock.
  lock_source_tables({&trigger, 1});
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::latest);
  RowTotalsByModel models;
  if (trigger.arguments.model_column.empty()) {
    add_model(models, trigger.arguments.model);
  }
  if (try_add_rows(models, trigger, true) && try_add_other_rows(models, trigger.id)) {
    for (const auto& [name, rows] : models) {
      if (has_drifted(name, rows)) {
        return name;
      }
    }
  }
  return std::nullopt;
}

std::map<std::string, std::int64_t> count_missing_rows(const operations::ModelNames& model_names) {
  RowTotalsByModel models;
  for (const std::string& name : model_names) {
    add_model(models, name);
  }
  const bool has_all_rows = try_add_other_rows(models, InvalidOid);
  std::map<std::string, std::int64_t> row_counts;
  for (const auto& [name, rows] : models) {
    const operations::OriginSummary summary =
        operations::summarize_origins(name, rows.config->settings());
    const std::int64_t text_count =
        summary.table_totals.texts() +
        (summary.may_hide_table_counts() ? summary.direct_text_count : 0);
    row_counts[name] = has_all_rows ? text_count - rows.totals.texts() : 0;
  }
  return row_counts;
}

}  // namespace connotation::triggers
