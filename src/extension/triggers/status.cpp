#include "extension/triggers/status.hpp"

#include <algorithm>

#include "core/common/interrupt.hpp"
#include "core/common/message_format.hpp"
#include "core/common/ranges.hpp"
#include "extension/operations/count_origin.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/recoverable.hpp"
#include "extension/pg/subtransaction.hpp"
#include "extension/storage/corruption.hpp"
#include "extension/storage/extension_oids.hpp"
#include "extension/storage/settings_table.hpp"
#include "extension/triggers/body_expression.hpp"
#include "extension/triggers/citus_table.hpp"
#include "extension/triggers/drift.hpp"
#include "extension/triggers/source_partitions.hpp"
#include "extension/triggers/trigger_ddl.hpp"
#include "extension/triggers/trigger_table.hpp"

namespace connotation::triggers {
namespace {

using Problem = std::optional<std::string>;

Problem find_missing_object(const InstalledTrigger& trigger) {
  const TriggerArguments& arguments = trigger.arguments;
  for (const std::string& column : {arguments.body_column, arguments.label_column,
                                    arguments.probability_column, arguments.model_column}) {
    const char* const name = pg::to_server_encoding(column);
    if (!column.empty() && pg::find_column_number(trigger.relation, name) <= 0) {
      return "column " + quote_value(column) + " does not exist";
    }
  }
  if (!arguments.model_column.empty()) {
    return OidIsValid(arguments.find_installer())
               ? Problem()
               : "role " + quote_value(arguments.installer) + " does not exist";
  }
  return storage::find_model_config(arguments.model) != nullptr
             ? Problem()
             : "model " + quote_value(arguments.model) + " does not exist";
}

Problem find_inactive_trigger(const InstalledTrigger& installation) {
  const bool is_training = installation.type == TriggerType::train;
  if (is_training && is_citus_table(installation.relation)) {
    return "the table is distributed by Citus, so each node trains its own copy of the model";
  }
  const bool must_always_fire = is_training && is_fed_by_subscription(installation.relation);
  for (const Oid leaf : list_leaf_tables(installation.relation, NoLock)) {
    std::vector<InstalledTrigger> triggers = storage::list_table_triggers(leaf);
    std::erase_if(triggers, [&](const InstalledTrigger& trigger) {
      return trigger.type != installation.type || trigger.arguments != installation.arguments;
    });
    if (is_training && std::ssize(triggers) < 1 + kTruncateTriggerCount) {
      return "a trigger on table " + pg::format_relation_name(leaf) + " is missing";
    }
    for (const InstalledTrigger& trigger : triggers) {
      if (trigger.firing_mode == TRIGGER_DISABLED ||
          trigger.firing_mode == TRIGGER_FIRES_ON_REPLICA) {
        return "a trigger on table " + pg::format_relation_name(leaf) + " is disabled";
      }
      if (must_always_fire && trigger.firing_mode != TRIGGER_FIRES_ALWAYS) {
        return "the writes of a subscription fire no trigger";
      }
    }
  }
  return std::nullopt;
}

// As when only the table was restored. Counts from 0.1.0 do not show where they came from.
Problem find_uncounted_rows(const InstalledTrigger& trigger) {
  if (trigger.type != TriggerType::train || !trigger.arguments.model_column.empty()) {
    return std::nullopt;
  }
  const ModelConfigPtr config = storage::get_model_config(trigger.arguments.model);
  const operations::OriginSummary summary =
      operations::summarize_origins(trigger.arguments.model, config->settings());
  return summary.has_table_scan || summary.may_hide_table_counts()
             ? Problem()
             : "the existing rows have not been counted";
}

// Unlike a partition, a child does not inherit triggers.
Problem find_child_without_trigger(const InstalledTrigger& parent) {
  for (const Oid child : to_oid_vector(
           pg::call([&] { return find_inheritance_children(parent.relation, NoLock); }))) {
    if (!ranges::any_of(storage::list_table_triggers(child), [&](const InstalledTrigger& trigger) {
          return trigger.type == parent.type &&
                 trigger.arguments.label_column == parent.arguments.label_column;
        })) {
      return "child table " + pg::format_relation_name(child) + " has no trigger";
    }
  }
  return std::nullopt;
}

// One row that fails a body_expression must not hide the status of the other triggers.
Problem find_drift(const InstalledTrigger& trigger) {
  std::optional<std::string> model_name;
  if (!pg::try_in_subtransaction([&] { model_name = find_drifted_model(trigger); },
                                 is_permanent_error)) {
    return "the rows cannot be counted";
  }
  return model_name ? "the counts of model " + quote_value(*model_name) + " differ from the table"
                    : Problem();
}

}  // namespace

std::vector<InstalledTrigger> list_installations() {
  std::vector<InstalledTrigger> installations;
  for (const TriggerType type : storage::kTriggerTypes) {
    for (const InstalledTrigger& trigger : storage::list_installed_triggers(type)) {
      check_interrupt();
      if (trigger.for_each_row) {
        installations.push_back(trigger);
        continue;
      }
      const std::vector<InstalledTrigger> siblings = storage::list_table_triggers(trigger.relation);
      const std::vector<InstalledTrigger> truncate_triggers =
          select_truncate_triggers(siblings, trigger.arguments);
      if (!has_row_trigger(siblings, trigger.arguments) && !truncate_triggers.empty() &&
          truncate_triggers.front().id == trigger.id) {
        installations.push_back(trigger);
      }
    }
  }
  return installations;
}

Problem find_problem(const InstalledTrigger& trigger) {
  Problem problem;
  const std::optional<Error> error = pg::run_recoverable([&] {
    for (const auto find : {find_missing_object, find_inactive_trigger, find_uncounted_rows}) {
      problem = problem ? problem : find(trigger);
    }
  });
  if (error && !storage::is_unreadable_model(*error)) {
    throw Error(*error);
  }
  return error ? error->what() : problem;
}

std::string compute_status(const InstalledTrigger& trigger) {
  if (const Problem problem = find_problem(trigger)) {
    return *problem;
  }
  if (const Problem problem = find_child_without_trigger(trigger)) {
    return *problem;
  }
  return trigger.trains_rows() ? find_drift(trigger).value_or("ok") : "ok";
}

bool is_fed_by_subscription(Oid table) {
  std::vector<Oid> tables = list_partition_tree(table, NoLock);
  const std::vector<Oid> ancestors = list_partition_ancestors(table);
  tables.insert(tables.end(), ancestors.begin(), ancestors.end());
  return ranges::any_of(tables, pg::is_subscribed) && !storage::is_subscriber();
}

}  // namespace connotation::triggers
