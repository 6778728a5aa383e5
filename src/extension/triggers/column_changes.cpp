// A command that can change the texts of a source table is bracketed: the rows are untrained before
// it, and trained again after it.
#include "extension/triggers/column_changes.hpp"

#include <algorithm>
#include <cstring>

#include "extension/pg/catalog.hpp"
#include "extension/triggers/trigger_ddl.hpp"
#include "extension/triggers/validate.hpp"

namespace connotation::triggers {
namespace {

// Returns the triggers of the tables that a change to a column of `relation` reaches: it and its
// descendants or, for a composite type, its typed tables and theirs.
std::vector<InstalledTrigger> list_affected_triggers(Oid relation, bool recurse,
                                                     LOCKMODE lock_mode) {
  std::vector<Oid> roots{relation};
  if (pg::get_relation_kind(relation) == RELKIND_COMPOSITE_TYPE) {
    const Oid type = pg::call([&] { return get_rel_type_id(relation); });
    roots = pg::find_dependents(RelationRelationId, {TypeRelationId, type, 0}, DEPENDENCY_NORMAL);
    std::erase_if(roots, [&](Oid table) {
      return pg::call([&] {
               return GetSysCacheOid1(RELOID, Anum_pg_class_reloftype, ObjectIdGetDatum(table));
             }) != type;
    });
    recurse = true;
  }
  std::vector<InstalledTrigger> triggers;
  for (const Oid root : roots) {
    const List* const tables = pg::call([&] {
      if (lock_mode != NoLock) {
        LockRelationOid(root, lock_mode);
      }
      return recurse ? find_all_inheritors(root, lock_mode, nullptr) : lappend_oid(NIL, root);
    });
    for (const Oid table : to_oid_vector(tables)) {
      const std::vector<InstalledTrigger> table_triggers = storage::list_table_triggers(table);
      triggers.insert(triggers.end(), table_triggers.begin(), table_triggers.end());
    }
  }
  return triggers;
}

// Returns InvalidOid if the column does not exist.
Oid get_column_base_type(Oid table, const char* name) {
  return pg::call([&] {
    const Oid type = get_atttype(table, get_attnum(table, name));
    return OidIsValid(type) ? getBaseType(type) : InvalidOid;
  });
}

bool is_source(const InstalledTrigger& trigger) {
  return trigger.trains_rows() && pg::get_relation_kind(trigger.relation) == RELKIND_RELATION;
}

bool changes_column_values(const AlterTableCmd& command) {
#if PG_VERSION_NUM >= 170000
  if (command.subtype == AT_SetExpression) {
    return true;
  }
#endif
  return command.subtype == AT_AlterColumnType;
}

// Whether `type` is text or varchar. With `unbounded`, it must not limit the length.
bool is_plain_text(const TypeName* type, bool unbounded) {
  const Oid id = pg::call([&] { return LookupTypeNameOid(nullptr, type, true); });
  return (id == TEXTOID || id == VARCHAROID) && (!unbounded || type->typmods == NIL);
}

// Whether `expression` is "column::text", which Django writes in USING.
bool is_cast_to_text(const Node* expression, const char* column) {
  if (!IsA(expression, TypeCast)) {
    return false;
  }
  const auto* cast = reinterpret_cast<const TypeCast*>(expression);
  const List* const fields =
      IsA(cast->arg, ColumnRef) ? castNode(ColumnRef, cast->arg)->fields : NIL;
  return list_length(fields) == 1 && IsA(linitial(fields), String) &&
         std::strcmp(strVal(linitial(fields)), column) == 0 && is_plain_text(cast->typeName, true);
}

// A change between text and varchar needs no table rewrite, so it must not cost a scan either.
bool preserves_text(const AlterTableCmd& command, Oid table) {
  if (command.subtype != AT_AlterColumnType) {
    return false;
  }
  const Oid old_type = get_column_base_type(table, command.name);
  const ColumnDef* const column = castNode(ColumnDef, command.def);
  return (old_type == TEXTOID || old_type == VARCHAROID) && column->collClause == nullptr &&
         is_plain_text(column->typeName, false) &&
         (column->raw_default == nullptr || is_cast_to_text(column->raw_default, command.name));
}

bool reads_enum(const InstalledTrigger& trigger, Oid type) {
  const auto has_type = [&](const std::string& column) {
    const pg::TypeRef column_type{
        get_column_base_type(trigger.relation, pg::to_server_encoding(column))};
    return OidIsValid(column_type.id) && column_type.get_scalar_base_type() == type;
  };
  return has_type(trigger.arguments.label_column) || has_type(trigger.arguments.model_column);
}

}  // namespace

ColumnChange prepare_alter_table(AlterTableStmt& statement) {
  std::vector<const AlterTableCmd*> value_changes;
  std::vector<const char*> changed_columns;
  bool drops_column = false;
  for (int i = 0; i < list_length(statement.cmds); ++i) {
    const AlterTableCmd* const command = list_nth_node(AlterTableCmd, statement.cmds, i);
    drops_column = drops_column || command->subtype == AT_DropColumn;
    if (changes_column_values(*command)) {
      value_changes.push_back(command);
      changed_columns.push_back(command->name);
    }
  }
  if (value_changes.empty() && !drops_column) {
    return {};
  }
  // The command reports a missing table.
  AlterTableStmt lookup = statement;
  lookup.missing_ok = true;
  const Oid relation =
      pg::call([&] { return AlterTableLookupRelation(&lookup, AccessExclusiveLock); });
  if (!OidIsValid(relation)) {
    return {};
  }
  ColumnChange change;
  for (const InstalledTrigger& trigger :
       list_affected_triggers(relation, statement.relation->inh, AccessExclusiveLock)) {
    // Recorded anew even for a dropped column, because pg_upgrade does not carry them over.
    record_dependencies(trigger, changed_columns);
    bool is_affected = false;
    bool may_change_text = false;
    for (const AlterTableCmd* command : value_changes) {
      if (uses_column(trigger, command->name)) {
        is_affected = true;
        may_change_text = may_change_text || !preserves_text(*command, trigger.relation);
      }
    }
    if (is_affected) {
      change.released_triggers.push_back(trigger.id);
    }
    if (may_change_text && is_source(trigger)) {
      change.untrained_sources.push_back({trigger.relation, trigger.arguments});
    }
  }
  untrain_source_rows(change.untrained_sources);
  return change;
}

ColumnChange prepare_enum_rename(const AlterEnumStmt& statement) {
  const Oid type = pg::call([&] {
    return LookupTypeNameOid(nullptr, makeTypeNameFromNameList(statement.typeName), true);
  });
  if (statement.oldVal == nullptr || !OidIsValid(type) ||
      !pg::is_owner({TypeRelationId, type, 0})) {
    return {};
  }
  pg::call([&] { LockDatabaseObject(TypeRelationId, type, 0, ExclusiveLock); });
  ColumnChange change;
  for (const InstalledTrigger& trigger : storage::list_installed_triggers(TriggerType::train)) {
    if (!trigger.for_each_row || !reads_enum(trigger, type)) {
      continue;
    }
    const std::vector<Oid> leaves = list_leaf_tables(trigger.relation, ShareRowExclusiveLock);
    // The trigger may have been removed while this waited for the lock.
    if (const std::optional<InstalledTrigger> current =
            storage::find_installed_trigger(trigger.id)) {
      for (const Oid leaf : leaves) {
        check_table_not_in_use(leaf);
        change.untrained_sources.push_back({leaf, current->arguments});
      }
    }
  }
  untrain_source_rows(change.untrained_sources);
  return change;
}

void finish_column_change(const ColumnChange& change) {
  for (const Oid trigger_id : change.released_triggers) {
    // The same command can have dropped the trigger with another column.
    if (const auto trigger = storage::find_installed_trigger(trigger_id)) {
      if (trigger->for_each_row && !trigger->is_clone) {
        check_trigger_columns(TriggerTable(trigger->relation, NoLock), trigger->type,
                              trigger->arguments);
      }
      record_dependencies(*trigger);
    }
  }
  train_source_rows(change.untrained_sources);
}

void follow_column_rename(const RenameStmt& statement) {
  const Oid relation = pg::call([&] { return RangeVarGetRelid(statement.relation, NoLock, true); });
  // The name could now belong to another table, which the command has not locked.
  LOCKTAG tag;
  SET_LOCKTAG_RELATION(tag, MyDatabaseId, relation);
  if (!pg::holds_lock(tag, AccessExclusiveLock)) {
    return;
  }
  for (const InstalledTrigger& trigger : list_affected_triggers(relation, true, NoLock)) {
    if (!OidIsValid(get_column_base_type(trigger.relation, statement.subname))) {
      rename_trigger_column(trigger, {statement.subname, statement.newname});
    }
  }
}

}  // namespace connotation::triggers
