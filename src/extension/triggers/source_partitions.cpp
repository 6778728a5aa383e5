#include "extension/triggers/source_partitions.hpp"

#include <algorithm>

#include "core/common/ranges.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/triggers/trigger_ddl.hpp"
#include "extension/triggers/validate.hpp"

namespace connotation::triggers {
namespace {

std::vector<InstalledTrigger> list_inherited_train_triggers(Oid table) {
  std::vector<InstalledTrigger> triggers = storage::list_table_triggers(table);
  std::erase_if(triggers, [](const InstalledTrigger& trigger) {
    return !trigger.trains_rows() || !trigger.is_clone;
  });
  return triggers;
}

}  // namespace

bool has_row_trigger(std::span<const InstalledTrigger> triggers,
                     const TriggerArguments& arguments) {
  return ranges::any_of(triggers, [&](const InstalledTrigger& trigger) {
    return trigger.trains_rows() && trigger.arguments == arguments;
  });
}

std::vector<InstalledTrigger> select_truncate_triggers(std::span<const InstalledTrigger> triggers,
                                                       const TriggerArguments& arguments) {
  std::vector<InstalledTrigger> selected;
  std::copy_if(triggers.begin(), triggers.end(), std::back_inserter(selected),
               [&](const InstalledTrigger& trigger) {
                 return trigger.type == TriggerType::train && !trigger.for_each_row &&
                        trigger.arguments == arguments;
               });
  return selected;
}

void add_source_partition(Oid table) {
  std::vector<SourceTable> sources;
  for (const InstalledTrigger& trigger : list_inherited_train_triggers(table)) {
    for (const Oid leaf : list_leaf_tables(table, NoLock)) {
      check_source_table(leaf);
      check_no_feedback_loop(TriggerTable(leaf, AccessShareLock), trigger.type, trigger.arguments);
      // Any that exist are left from a detachment while event triggers were disabled.
      if (select_truncate_triggers(storage::list_table_triggers(leaf), trigger.arguments).empty()) {
        create_truncate_triggers(leaf, trigger.arguments, trigger.firing_mode);
        sources.push_back({leaf, trigger.arguments});
      }
    }
  }
  train_source_rows(sources);
}

void remove_source_partition(Oid table) {
  std::vector<SourceTable> sources;
  for (const Oid leaf : list_leaf_tables(table, NoLock)) {
    const std::vector<InstalledTrigger> triggers = storage::list_table_triggers(leaf);
    for (const InstalledTrigger& trigger : triggers) {
      if (trigger.type != TriggerType::train || has_row_trigger(triggers, trigger.arguments)) {
        continue;
      }
      pg::call([&] { LockRelationOid(leaf, AccessExclusiveLock); });
      if (select_truncate_triggers(triggers, trigger.arguments).front().id == trigger.id) {
        sources.push_back({leaf, trigger.arguments});
      }
      drop_trigger(trigger);
    }
  }
  untrain_source_rows(sources);
}

void untrain_dropped_partition(Oid table) {
  std::vector<SourceTable> sources;
  for (const InstalledTrigger& trigger : list_inherited_train_triggers(table)) {
    for (const Oid leaf : list_leaf_tables(table, AccessExclusiveLock)) {
      sources.push_back({leaf, trigger.arguments});
    }
  }
  untrain_source_rows(sources);
}

void check_no_partition_dropped(const std::function<bool(Oid)>& is_dropped) {
  for (const InstalledTrigger& trigger : storage::list_installed_triggers(TriggerType::train)) {
    if (!trigger.for_each_row || is_dropped(trigger.relation) ||
        ranges::any_of(list_partition_ancestors(trigger.relation), is_dropped)) {
      continue;
    }
    const std::vector<Oid> tables = list_partition_tree(trigger.relation, NoLock);
    if (const auto table = std::find_if(tables.begin(), tables.end(), is_dropped);
        table != tables.end()) {
      throw Error(ErrorCode::in_use,
                  "cannot drop partition " + pg::format_relation_name(*table) +
                      " indirectly while table " + pg::format_relation_name(trigger.relation) +
                      " auto-trains a model",
                  "Drop it with DROP TABLE or detach it first, so that its rows are untrained.");
    }
  }
}

}  // namespace connotation::triggers
