#include "extension/operations/lifecycle.hpp"

#include <algorithm>

#include "core/common/message_format.hpp"
#include "core/model/label_warnings.hpp"
#include "extension/cache/model_cache.hpp"
#include "extension/operations/grant.hpp"
#include "extension/operations/relabel.hpp"
#include "extension/operations/trigger_checks.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/segment_replace.hpp"
#include "extension/storage/segment_rewrite.hpp"

namespace connotation::operations {
namespace {

// Untraining every text leaves segments that sum to zero, and that record the old steps.
void delete_empty_segments(const storage::ExclusiveModelLock& lock) {
  if (!storage::read_current_totals(lock).empty()) {
    throw Error(ErrorCode::wrong_state,
                "cannot change the preprocessing of model " + quote_value(lock.model_name()) +
                    " because it is not empty",
                "Call connotation_reset first, and train the model again afterwards.");
  }
  storage::delete_all_segments(lock);
}

[[noreturn]] void throw_duplicate_model(std::string_view model_name) {
  throw Error(ErrorCode::duplicate_object, "model " + quote_value(model_name) + " already exists",
              "Change it with connotation_alter, or call connotation_drop first.");
}

// The default model always exists, so its name is free while it is empty. With `skip`, a migration
// that runs twice must also leave its settings and its source table alone.
bool is_name_taken(const Model& model, ExistencePolicy policy) {
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  const ModelConfigPtr config = model.find_config();
  if (model.name() != storage::kDefaultModelName) {
    return config != nullptr;
  }
  return !model.make_reader().totals().empty() ||
         (policy == ExistencePolicy::skip &&
          (config->settings() != Settings() || find_auto_train_trigger(model.name())));
}

// Runs before the exclusive lock is requested, because waiting for that stalls every writer of an
// auto-trained table.
void check_can_create(const Model& model) {
  if (is_name_taken(model, ExistencePolicy::fail)) {
    throw_duplicate_model(model.name());
  }
  if (model.name() == storage::kDefaultModelName && find_auto_train_trigger(model.name())) {
    check_not_auto_trained(storage::ModelLock(model.name()), "replace");
  }
}

// Prepares the name for a new model.
void vacate_name(const storage::ExclusiveModelLock& lock) {
  if (lock.config() != nullptr) {
    if (lock.model_name() != storage::kDefaultModelName ||
        !storage::read_current_totals(lock).empty()) {
      throw_duplicate_model(lock.model_name());
    }
    check_not_auto_trained(lock, "replace");
    storage::delete_all_segments(lock);
  }
}

void report_skipped_model(std::string_view model_name, const char* reason) {
  pg::report_message(NOTICE, ERRCODE_SUCCESSFUL_COMPLETION,
                     "model " + quote_value(model_name) + " " + reason + ", skipping");
}

void report_label_warnings(const LabelSet& labels, LabelId first_new_label = 0) {
  for (const LabelWarning& warning : find_label_warnings(labels, first_new_label)) {
    pg::report_message(WARNING, ERRCODE_WARNING, warning.message, warning.hint);
  }
}

LabelThresholds resolve_thresholds(const LabelSet& labels, std::span<const NamedThreshold> named) {
  LabelThresholds thresholds;
  for (const auto& [name, threshold] : named) {
    const std::optional<LabelId> label = labels.parse_existing(name);
    if (label && thresholds.emplace(*label, threshold).first->second != threshold) {
      throw Error(ErrorCode::invalid_argument,
                  "label " + quote_value(labels.names()[*label]) + " has more than one threshold");
    }
  }
  return thresholds;
}

}  // namespace

void create_model(const Model& model, const Settings& settings, ExistencePolicy policy) {
  const auto should_skip = [&] {
    const bool is_skipped = policy == ExistencePolicy::skip && is_name_taken(model, policy);
    if (is_skipped) {
      report_skipped_model(model.name(), "already exists");
    }
    return is_skipped;
  };
  if (should_skip()) {
    return;
  }
  if (policy == ExistencePolicy::fail) {
    check_can_create(model);
  }
  const storage::ExclusiveModelLock lock(model.name());
  if (should_skip()) {
    return;
  }
  vacate_name(lock);
  storage::save_settings(lock, settings);
  report_label_warnings(settings.labels);
}

void alter_model(const Model& model, const SettingsChanges& changes) {
  if (!changes.renamed_labels.empty() || !changes.dropped_labels.empty()) {
    relabel_model(model.lock<storage::ExclusiveModelLock>(), changes.renamed_labels,
                  changes.dropped_labels);
  }
  // Changing the steps must exclude trainers, whose pending texts were checked under the old ones.
  const auto exclusive_lock =
      changes.preprocess ? std::optional(model.lock<storage::ExclusiveModelLock>()) : std::nullopt;
  const auto lock = model.lock<storage::MaintenanceLock>();
  const Settings& old_settings = lock.config()->settings();
  const auto old_label_count = static_cast<LabelId>(old_settings.labels.size());
  Settings settings = old_settings;
  settings.labels.append(changes.added_labels);
  settings.labels = settings.labels.remove_aliases(old_label_count);
  settings.threshold = changes.threshold.value_or(settings.threshold);
  if (changes.label_thresholds) {
    settings.label_thresholds = resolve_thresholds(settings.labels, *changes.label_thresholds);
  }
  if (changes.preprocess) {
    if (*changes.preprocess != settings.preprocess) {
      delete_empty_segments(*exclusive_lock);
    }
    settings.preprocess = *changes.preprocess;
    settings.has_legacy_counts = false;
  }
  if (settings != old_settings) {
    storage::save_settings(lock, settings);
  }
  if (settings.labels.size() > old_label_count) {
    report_label_warnings(settings.labels, old_label_count);
  }
}

void reset_model(const Model& model) {
  const auto lock = model.lock<storage::ExclusiveModelLock>();
  check_not_auto_trained(lock, "reset");
  storage::delete_all_segments(lock);
  cache::evict_model(model.name());
}

void drop_model(const Model& model, ExistencePolicy policy) {
  storage::discard_invalid_settings(model.name());
  if (policy == ExistencePolicy::skip &&
      storage::ExclusiveModelLock(model.name()).config() == nullptr) {
    report_skipped_model(model.name(), "does not exist");
    return;
  }
  const auto lock = model.lock<storage::ExclusiveModelLock>();
  check_not_used_by_triggers(lock);
  storage::delete_all_segments(lock);
  storage::delete_settings(lock);
  revoke_model_grants(lock);
  cache::evict_model(model.name());
}

void check_can_rename(const Model& source, const Model& target) {
  storage::check_model_name(target.name());
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  static_cast<void>(source.get_config());
  check_can_create(target);
}

void rename_model(const Model& source, const Model& target) {
  // A fixed order keeps two renames from deadlocking.
  const storage::ExclusiveModelLock first_lock(std::min(source.name(), target.name()));
  const auto source_lock = source.lock<storage::ExclusiveModelLock>();
  const storage::ExclusiveModelLock target_lock(target.name());
  check_not_trained_by_model_column(source_lock);
  vacate_name(target_lock);
  // A table that names a missing model must not take over the counts of another table.
  if (const auto trigger = find_auto_train_trigger(target.name())) {
    throw Error(ErrorCode::in_use,
                "cannot rename a model to " + quote_value(target.name()) + " because table " +
                    pg::format_relation_name(trigger->relation) + " auto-trains that name",
                "Call connotation_detach first.");
  }

  const Settings& settings = source_lock.config()->settings();
  LabelIdMap same_ids;
  for (LabelId label = 0; label < settings.labels.size(); ++label) {
    same_ids.emplace_back(label);
  }
  storage::rewrite_segments(source_lock, target_lock, {settings, same_ids, same_ids});
  storage::save_settings(target_lock, settings);
  storage::delete_settings(source_lock);
  copy_model_grants(source_lock, target_lock);
  revoke_model_grants(source_lock);
  cache::evict_model(source.name());
}

}  // namespace connotation::operations
