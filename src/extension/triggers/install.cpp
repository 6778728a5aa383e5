#include "extension/triggers/install.hpp"

#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"
#include "extension/operations/count_origin.hpp"
#include "extension/operations/trigger_checks.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/triggers/citus_table.hpp"
#include "extension/triggers/refresh.hpp"
#include "extension/triggers/source_partitions.hpp"
#include "extension/triggers/status.hpp"
#include "extension/triggers/trigger_ddl.hpp"
#include "extension/triggers/validate.hpp"

namespace connotation::triggers {
namespace {

// Blocks writes to the table until the transaction ends.
constexpr LOCKMODE kInstallLock = ShareRowExclusiveLock;

void check_not_read_only(const char* function_name) {
  pg::call([&] { PreventCommandIfReadOnly(function_name); });
}

// Takes the lock that DROP TRIGGER needs before the triggers are listed, so that the list cannot
// change.
void check_owner_and_lock_table(Oid table_id) {
  pg::call([&] {
    if (!SearchSysCacheExists1(RELOID, ObjectIdGetDatum(table_id))) {
      ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
              errmsg("relation with OID %u does not exist", table_id));
    }
    RangeVarCallbackOwnsRelation(makeRangeVar(nullptr, get_rel_name(table_id), -1), table_id,
                                 InvalidOid, nullptr);
    LockRelationOid(table_id, AccessExclusiveLock);
  });
}

std::optional<InstalledTrigger> find_row_trigger(Oid table, TriggerType type,
                                                 const std::string& label_column) {
  for (const InstalledTrigger& trigger : storage::list_table_triggers(table)) {
    if (trigger.type == type && trigger.for_each_row && !trigger.is_clone &&
        trigger.arguments.label_column == label_column) {
      return trigger;
    }
  }
  return std::nullopt;
}

// As in a query, a byte-order mark and a final semicolon are allowed.
std::string trim_expression(std::string_view text) {
  text = trim(text);
  return std::string(text.ends_with(';') ? text.substr(0, text.size() - 1) : text);
}

// Converts the caller's arguments to the stored form, and validates them.
void prepare_arguments(const TriggerTable& table, TriggerType type, TriggerArguments& arguments) {
  list_partition_tree(table.id(), kInstallLock);
  if (!arguments.body_expression.empty()) {
    check_expression_privilege(table.id());
    const std::string text = trim_expression(arguments.body_expression);
    arguments.body_expression =
        format_body_expression(table.relation(), parse_body_expression(table.relation(), text));
  }
  if (!arguments.model_column.empty()) {
    arguments.installer = pg::get_role_name(GetUserId());
  }
  check_trigger_columns(table, type, arguments);
  check_partition_tree(table, type, arguments);
}

// Drops the TRUNCATE triggers below `table` that no row trigger accompanies.
bool drop_unused_truncate_triggers(Oid table, std::optional<std::string_view> column) {
  bool found = false;
  for (const Oid leaf : list_leaf_tables(table, NoLock)) {
    const std::vector<InstalledTrigger> triggers = storage::list_table_triggers(leaf);
    for (const InstalledTrigger& trigger : triggers) {
      if (!trigger.for_each_row && (!column || trigger.arguments.label_column == *column) &&
          !has_row_trigger(triggers, trigger.arguments)) {
        drop_trigger(trigger);
        found = true;
      }
    }
  }
  return found;
}

// Also repairs the triggers of an earlier installation.
void create_auto_train_triggers(Oid table, const TriggerArguments& arguments, Oid replaced) {
  // A subscription's writes fire only triggers that are always enabled.
  const char firing_mode =
      is_fed_by_subscription(table) ? TRIGGER_FIRES_ALWAYS : TRIGGER_FIRES_ON_ORIGIN;
  create_row_trigger(table, TriggerType::train, arguments, replaced, firing_mode);
  for (const Oid leaf : list_leaf_tables(table, NoLock)) {
    for (const InstalledTrigger& trigger : storage::list_table_triggers(leaf)) {
      if (!trigger.for_each_row && trigger.arguments.label_column == arguments.label_column) {
        drop_trigger(trigger);
      }
    }
    create_truncate_triggers(leaf, arguments, firing_mode);
  }
}

// Without `own_trigger`, this is a first installation, and tells what becomes of earlier counts.
void check_fixed_model(const std::string& model_name, Oid own_trigger) {
  const auto lock = operations::open_model(model_name, access::AccessLevel::train)
                        .lock<storage::ExclusiveModelLock>();
  if (const auto other = operations::find_auto_train_trigger(model_name);
      other && other->id != own_trigger) {
    throw Error(ErrorCode::in_use,
                "model " + quote_value(model_name) + " is already auto-trained from table " +
                    pg::format_relation_name(other->relation),
                "A model is auto-trained from one column of one table. Create another model for "
                "this column.");
  }
  if (!OidIsValid(own_trigger) && operations::summarize_origins(lock).table_totals.texts() > 0) {
    pg::report_message(NOTICE, ERRCODE_SUCCESSFUL_COMPLETION,
                       "replacing the counts that model " + quote_value(model_name) +
                           " has from earlier auto-training");
  }
}

// Returns the models that the rows of `sources` train.
ModelNames list_named_models(std::span<const SourceTable> sources) {
  ModelNames names;
  for_each_example(sources, RowChange::added, {},
                   [&](const ExampleReader& /*reader*/, const RowExample& example) {
                     names.insert(example.lock.model_name());
                   });
  return names;
}

bool is_working(Oid trigger_id) {
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::latest);
  return !find_problem(storage::find_installed_trigger(trigger_id).value());
}

}  // namespace

void install_auto_label(Oid relation, TriggerArguments arguments) {
  check_not_read_only("connotation_auto_label()");
  const TriggerTable table(check_trigger_privilege(relation), kInstallLock);
  check_not_citus_table(
      relation,
      "Call connotation_auto_label before create_distributed_table, or use CREATE TRIGGER.");
  if (arguments.model_column.empty()) {
    storage::prevent_model_drop(arguments.model);
    const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::latest);
    storage::get_model_config(arguments.model);
  }
  prepare_arguments(table, TriggerType::label, arguments);
  const auto existing = find_row_trigger(relation, TriggerType::label, arguments.label_column);
  create_row_trigger(relation, TriggerType::label, arguments, existing ? existing->id : InvalidOid);
}

std::int64_t install_auto_train(Oid relation, TriggerArguments arguments) {
  check_not_read_only("connotation_auto_train()");
  std::optional<InstalledTrigger> existing;
  {
    const TriggerTable table(check_trigger_privilege(relation), kInstallLock);
    check_not_citus_table(relation, kCitusTrainingHint);
    prepare_arguments(table, TriggerType::train, arguments);
    check_read_privilege(table, arguments);
    existing = find_row_trigger(relation, TriggerType::train, arguments.label_column);
    if (existing) {
      existing->arguments.installer = arguments.installer;
    }
    if (existing && existing->arguments != arguments) {
      throw Error(ErrorCode::duplicate_object,
                  table.get_column(arguments.label_column).format_description() +
                      " already trains " +
                      (existing->arguments.model.empty()
                           ? "the models in column " + quote_value(existing->arguments.model_column)
                           : "model " + quote_value(existing->arguments.model)),
                  "Call connotation_detach first.");
    }
  }
  if (existing && is_working(existing->id)) {
    return 0;
  }
  std::vector<SourceTable> sources;
  for (const Oid leaf : list_leaf_tables(relation, NoLock)) {
    check_source_table(leaf);
    check_table_not_in_use(leaf);
    sources.push_back({leaf, arguments});
  }
  const Oid replaced = existing ? existing->id : InvalidOid;
  if (arguments.model_column.empty()) {
    check_fixed_model(arguments.model, replaced);
  }
  create_auto_train_triggers(relation, arguments, replaced);
  return recount_models(
      arguments.model_column.empty() ? ModelNames{arguments.model} : list_named_models(sources),
      existing ? InvalidOid
               : find_row_trigger(relation, TriggerType::train, arguments.label_column).value().id);
}

void remove_triggers(Oid table, std::optional<std::string_view> column) {
  check_not_read_only("connotation_detach()");
  check_owner_and_lock_table(table);
  check_not_citus_table(table, "Use DROP TRIGGER.");
  list_partition_tree(table, AccessExclusiveLock);
  bool found = false;
  for (const InstalledTrigger& trigger : storage::list_table_triggers(table)) {
    if (trigger.for_each_row && !trigger.is_clone &&
        (!column || trigger.arguments.label_column == *column)) {
      drop_trigger(trigger);
      found = true;
    }
  }
  if (!drop_unused_truncate_triggers(table, column) && !found) {
    const bool is_partition = pg::call([&] { return get_rel_relispartition(table); });
    pg::report_message(
        NOTICE, ERRCODE_SUCCESSFUL_COMPLETION,
        "table " + pg::format_relation_name(table) + " has no connotation trigger" +
            (column ? " for column " + quote_value(*column) : "") + ", skipping",
        is_partition ? "A trigger that a partition inherits is detached from its parent." : "");
  }
}

}  // namespace connotation::triggers
