#include "extension/triggers/model_rename.hpp"

#include <set>
#include <vector>

#include "core/common/message_format.hpp"
#include "extension/operations/lifecycle.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/triggers/trigger_ddl.hpp"
#include "extension/triggers/trigger_table.hpp"

namespace connotation::triggers {
namespace {

// Returns the triggers that name the model, with their clones. Their tables are locked against
// writers, which would keep using the old name.
std::vector<InstalledTrigger> lock_model_triggers(std::string_view model_name) {
  std::set<Oid> tables;
  for (const TriggerType type : storage::kTriggerTypes) {
    for (const InstalledTrigger& trigger : storage::list_installed_triggers(type)) {
      if (trigger.arguments.model == model_name) {
        const std::vector<Oid> tree = list_partition_tree(trigger.relation, ShareRowExclusiveLock);
        tables.insert(tree.begin(), tree.end());
      }
    }
  }
  std::vector<InstalledTrigger> triggers;
  for (const Oid table : tables) {
    for (const InstalledTrigger& trigger : storage::list_table_triggers(table)) {
      if (trigger.arguments.model == model_name) {
        triggers.push_back(trigger);
      }
    }
  }
  return triggers;
}

// A running statement has its own copy of the table's triggers.
void check_no_running_query(Oid table_id, std::string_view model_name) {
  if (TriggerTable(table_id, NoLock).is_in_use()) {
    throw Error(ErrorCode::in_use,
                "cannot rename model " + quote_value(model_name) +
                    " while a running query uses table " + pg::format_relation_name(table_id),
                "Call the function in a separate statement, with no cursor open on the table.");
  }
}

}  // namespace

// Locks the tables before the models, as writers do. The triggers are listed again afterwards,
// because a transaction that held the model's lock may have installed one.
void rename_model_with_triggers(const operations::Model& source, const operations::Model& target) {
  operations::check_can_rename(source, target);
  lock_model_triggers(source.name());
  operations::rename_model(source, target);
  for (const InstalledTrigger& trigger : lock_model_triggers(source.name())) {
    check_no_running_query(trigger.relation, source.name());
    TriggerArguments arguments = trigger.arguments;
    arguments.model = target.name();
    update_arguments(trigger, arguments);
  }
}

}  // namespace connotation::triggers
