#include "extension/operations/trigger_checks.hpp"

#include "core/common/message_format.hpp"
#include "core/common/ranges.hpp"
#include "extension/access/check.hpp"
#include "extension/operations/count_origin.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/snapshot.hpp"

namespace connotation::operations {
namespace {

// A model_column can reach models that no row names.
bool has_table_texts(const storage::ModelLock& lock) {
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  return summarize_origins(lock.model_name(), lock.config()->settings()).table_totals.texts() > 0;
}

}  // namespace

std::optional<storage::InstalledTrigger> find_auto_train_trigger(std::string_view model_name) {
  for (const auto& trigger : storage::list_installed_triggers(storage::TriggerType::train)) {
    if (trigger.for_each_row && trigger.arguments.model == model_name) {
      return trigger;
    }
  }
  return std::nullopt;
}

bool may_train_model(const storage::InstalledTrigger& trigger, std::string_view model_name) {
  if (!trigger.trains_rows() || trigger.arguments.model_column.empty()) {
    return trigger.trains_rows() && trigger.arguments.model == model_name;
  }
  const Oid installer = trigger.arguments.find_installer();
  return OidIsValid(installer) &&
         access::has_access(installer, model_name, access::AccessLevel::train);
}

std::vector<storage::InstalledTrigger> list_training_triggers(const ModelNames& model_names) {
  auto triggers = storage::list_installed_triggers(storage::TriggerType::train);
  std::erase_if(triggers, [&](const storage::InstalledTrigger& trigger) {
    return !ranges::any_of(model_names,
                           [&](const std::string& name) { return may_train_model(trigger, name); });
  });
  return triggers;
}

void check_not_auto_trained(const storage::ModelLock& lock, std::string_view operation,
                            const char* hint) {
  for (const auto& trigger : storage::list_installed_triggers(storage::TriggerType::train)) {
    if (may_train_model(trigger, lock.model_name()) &&
        (trigger.arguments.model_column.empty() || has_table_texts(lock))) {
      throw Error(ErrorCode::in_use,
                  "cannot " + std::string(operation) + " model " + quote_value(lock.model_name()) +
                      " while it is auto-trained from table " +
                      pg::format_relation_name(trigger.relation),
                  hint);
    }
  }
}

void check_not_trained_by_model_column(const storage::ExclusiveModelLock& lock) {
  for (const auto& trigger : storage::list_installed_triggers(storage::TriggerType::train)) {
    if (!trigger.arguments.model_column.empty() && may_train_model(trigger, lock.model_name()) &&
        summarize_origins(lock).table_totals.texts() > 0) {
      throw Error(
          ErrorCode::in_use,
          "cannot rename model " + quote_value(lock.model_name()) +
              " while it is auto-trained through column " +
              quote_value(trigger.arguments.model_column) + " of table " +
              pg::format_relation_name(trigger.relation),
          "In one transaction: call connotation_detach, rename the model, update that column, "
          "and call connotation_auto_train again.");
    }
  }
}

void check_not_used_by_triggers(const storage::ExclusiveModelLock& lock) {
  std::set<std::string> table_names;
  for (const storage::TriggerType type : storage::kTriggerTypes) {
    for (const storage::InstalledTrigger& trigger : storage::list_installed_triggers(type)) {
      if (trigger.for_each_row && trigger.arguments.model == lock.model_name()) {
        table_names.insert(pg::format_relation_name(trigger.relation));
      }
    }
  }
  std::string list;
  for (const std::string& name : table_names) {
    list += (list.empty() ? "" : ", ") + name;
  }
  if (!list.empty()) {
    throw Error(ErrorCode::in_use,
                "cannot drop model " + quote_value(lock.model_name()) + " because triggers on " +
                    list + " use it",
                "Call connotation_detach for each table first.");
  }
}

}  // namespace connotation::operations
