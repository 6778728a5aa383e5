// The exclusive model lock makes a recount atomic without blocking the table. Every writer takes
// the model's lock before it commits, so once the exclusive lock is granted, the latest snapshot
// sees exactly the rows that have been counted. Other changes are applied after the recount.
#include "extension/triggers/refresh.hpp"

#include <map>
#include <vector>

#include "core/common/message_format.hpp"
#include "core/training/starter_corpus.hpp"
#include "extension/operations/count_origin.hpp"
#include "extension/operations/duplicate_counts.hpp"
#include "extension/operations/example_store.hpp"
#include "extension/operations/trigger_checks.hpp"
#include "extension/storage/segment_replace.hpp"
#include "extension/triggers/citus_table.hpp"
#include "extension/triggers/refit.hpp"
#include "extension/triggers/table_counts.hpp"
#include "extension/triggers/validate.hpp"

namespace connotation::triggers {
namespace {

using operations::list_training_triggers;
using storage::ExclusiveModelLock;

std::vector<SourceTable> lock_sources(std::span<const InstalledTrigger> triggers) {
  std::vector<SourceTable> sources = lock_source_tables(triggers);
  for (const SourceTable& source : sources) {
    check_table_not_in_use(source.table);
  }
  return sources;
}

// Locks the tables before the models, as writers and DDL do. The tables are listed again
// afterwards, because a transaction that held a model's lock may have attached one.
std::vector<SourceTable> lock_sources_and_models(const ModelNames& model_names) {
  lock_sources(list_training_triggers(model_names));
  for (const std::string& name : model_names) {
    operations::open_model_for_trigger(name).lock<ExclusiveModelLock>();
  }
  return lock_sources(list_training_triggers(model_names));
}

BulkCounter take_counter(std::map<std::string, ModelCounts>& counts,
                         const ExclusiveModelLock& lock) {
  const auto entry = counts.find(lock.model_name());
  return entry != counts.end() ? std::move(entry->second.counter) : BulkCounter(lock.config());
}

// If the table explains all of a legacy model's counts, none remain, and the model takes its
// method's default steps. Fitted weights depend on the old steps, so they prevent that, unless the
// caller will fit again. Returns false if the model has no such counts.
bool try_separate_legacy_counts(const std::string& model_name, Oid new_trigger, bool will_refit) {
  const ExclusiveModelLock lock(model_name);
  if (!operations::summarize_origins(lock).may_hide_table_counts()) {
    return false;
  }
  const auto trigger = operations::find_auto_train_trigger(model_name);
  if (!trigger || trigger->id == new_trigger) {
    return false;
  }
  auto counts = count_source_rows(lock_sources({&*trigger, 1}), RowChange::added);
  BulkCounter counter = take_counter(counts, lock);
  operations::subtract_legacy_table_counts(lock, counter);
  const operations::OriginSummary remainder = operations::summarize_origins(lock);
  if (remainder.direct_text_count == 0 &&
      (!remainder.is_fitted || (will_refit && counter.totals().count_trained_labels() >= 2))) {
    storage::delete_all_segments(lock);
  }
  return true;
}

// Whether the model has a fit, or direct training other than the starter, that can be of the
// table's rows. A later recount must not repeat the comparison, as it would subtract the texts
// twice.
bool may_have_duplicate_counts(const ExclusiveModelLock& lock, Oid new_trigger) {
  const operations::OriginSummary summary = operations::summarize_origins(lock);
  if (summary.has_table_scan && !OidIsValid(new_trigger)) {
    return false;
  }
  std::int64_t starter_text_count = 0;
  if (summary.has_starter) {
    for_each_starter_example(lock.config()->labels(),
                             [&](const Example& /*example*/) { ++starter_text_count; });
  }
  return summary.is_fitted || summary.direct_text_count != starter_text_count;
}

void remove_duplicate_counts(const ModelNames& model_names, std::span<const SourceTable> sources) {
  if (model_names.empty()) {
    return;
  }
  std::map<std::string, operations::ExampleStore> examples;
  for (const std::string& name : model_names) {
    examples.try_emplace(name);  // outside the scan, whose memory context is reset for each row
  }
  for_each_example(
      sources, RowChange::added, [&](std::string_view name) { return model_names.contains(name); },
      [&](const ExampleReader& /*reader*/, const RowExample& example) {
        examples.at(example.lock.model_name()).add({example.text, example.labels});
      });
  for (const std::string& name : model_names) {
    if (const operations::ExampleStore& store = examples.at(name); store.size() > 0) {
      operations::subtract_duplicate_counts(
          ExclusiveModelLock(name), [&](const ExampleVisitor& visit) { store.read(visit); });
    }
  }
}

std::int64_t replace_counts(const ModelNames& model_names, std::span<const SourceTable> sources,
                            Oid new_trigger, bool will_refit) {
  for (const SourceTable& source : sources) {
    check_not_citus_table(source.table, kCitusTrainingHint);
  }
  ModelNames models_to_compare;
  for (const std::string& name : model_names) {
    if (!try_separate_legacy_counts(name, new_trigger, will_refit) &&
        may_have_duplicate_counts(ExclusiveModelLock(name), new_trigger)) {
      models_to_compare.insert(name);
    }
  }
  auto counts = count_source_rows(
      sources, RowChange::added, [&](std::string_view name) { return model_names.contains(name); });
  std::int64_t text_count = 0;
  for (const std::string& name : model_names) {
    const ExclusiveModelLock lock(name);
    BulkCounter counter = take_counter(counts, lock);
    operations::replace_table_counts(lock, counter);
    text_count += counter.totals().texts();
  }
  remove_duplicate_counts(models_to_compare, sources);
  return text_count;
}

}  // namespace

std::int64_t recount_models(const ModelNames& model_names, Oid new_trigger) {
  return replace_counts(model_names, lock_sources_and_models(model_names), new_trigger, false);
}

std::int64_t refresh_model(const operations::Model& model) {
  const std::string name(model.name());
  const std::vector<SourceTable> sources = lock_sources_and_models({name});
  if (list_training_triggers({name}).empty()) {
    throw Error(ErrorCode::wrong_state, "model " + quote_value(name) + " is not auto-trained",
                "Call connotation_auto_train for its table.");
  }
  // Read first, because the recount can delete the fit of a legacy model.
  const Totals totals = storage::read_current_totals(ExclusiveModelLock(name));
  const bool may_keep_fit =
      totals.fit_summary.has_row_weights || totals.fit_summary.unlabelled_text_count > 0;
  const std::int64_t text_count = replace_counts({name}, sources, InvalidOid, !may_keep_fit);
  if (totals.is_fitted()) {
    refit_model(model, sources, totals);
  }
  return text_count;
}

}  // namespace connotation::triggers
