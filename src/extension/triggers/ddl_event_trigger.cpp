// The function of the extension's two event triggers, at the start and the end of a DDL command.
//
// It runs for everyone's DDL, so it reads only the parse tree and the catalog rows of the tables
// that the command names, until it finds one of the extension's triggers. A rename also reads
// those triggers' catalog rows.
#include "extension/triggers/ddl_event_trigger.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "core/common/ranges.hpp"
#include "extension/access/schema_grant.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/pg/spi.hpp"
#include "extension/triggers/column_changes.hpp"
#include "extension/triggers/creation_check.hpp"
#include "extension/triggers/source_partitions.hpp"
#include "extension/triggers/trigger_ddl.hpp"
#include "extension/triggers/validate.hpp"

namespace connotation::triggers {
namespace {

// The commands that have started, by parse tree; they can be nested. A failed command leaves its
// entry until the next command with the same address overwrites it.
std::map<const Node*, ColumnChange>& get_column_changes() {
  static auto& changes = *new std::map<const Node*, ColumnChange>;
  return changes;
}

// Backend-local state suffices: only the backend that creates a temporary table can use it.
std::set<Oid>& get_emptied_on_commit_tables() {
  static auto& tables = *new std::set<Oid>;
  return tables;
}

// Returns InvalidOid if the table does not exist. Takes no lock.
Oid find_table(const RangeVar* name) {
  return pg::call([&] { return RangeVarGetRelid(name, NoLock, true); });
}

// Returns the objects that the command created or altered.
std::vector<ObjectAddress> list_command_objects() {
  std::vector<ObjectAddress> objects;
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  pg::run_select("SELECT classid, objid, objsubid FROM pg_catalog.pg_event_trigger_ddl_commands()",
                 [&](const Datum* values, const bool* nulls) {
                   if (!nulls[0]) {
                     objects.push_back({DatumGetObjectId(values[0]), DatumGetObjectId(values[1]),
                                        DatumGetInt32(values[2])});
                   }
                 });
  return objects;
}

std::vector<Oid> list_command_objects(Oid catalog) {
  std::vector<Oid> object_ids;
  for (const ObjectAddress& object : list_command_objects()) {
    if (object.classId == catalog) {
      object_ids.push_back(object.objectId);
    }
  }
  return object_ids;
}

bool may_drop_table(Oid table) {
  return is_table_owner(table) || pg::call([&] {
           const Oid owner = GetSysCacheOid1(NAMESPACEOID, Anum_pg_namespace_nspowner,
                                             ObjectIdGetDatum(get_rel_namespace(table)));
           return has_privs_of_role(GetUserId(), owner);
         });
}

// The rows of a partition can be read only before it is dropped. A model keeps the counts of a
// source table that is dropped as a whole.
void prepare_drop_table(const DropStmt& statement) {
  std::set<Oid> tables;
  for (int i = 0; i < list_length(statement.objects); ++i) {
    tables.insert(find_table(pg::call(
        [&] { return makeRangeVarFromNameList(list_nth_node(List, statement.objects, i)); })));
  }
  for (const Oid table : tables) {
    const std::vector<Oid> ancestors = list_partition_ancestors(table);
    if (ancestors.empty() || !may_drop_table(table) ||
        ranges::any_of(ancestors, [&](Oid ancestor) { return tables.contains(ancestor); })) {
      continue;
    }
    pg::call([&] {
      LockRelationOid(ancestors.front(), AccessExclusiveLock);
      LockRelationOid(table, AccessExclusiveLock);
    });
    untrain_dropped_partition(table);
  }
}

void check_drop_schema(const DropStmt& statement) {
  std::set<Oid> schemas;
  for (int i = 0; i < list_length(statement.objects); ++i) {
    schemas.insert(
        pg::call([&] { return get_namespace_oid(strVal(list_nth(statement.objects, i)), true); }));
  }
  check_no_partition_dropped([&](Oid table) {
    return schemas.contains(pg::call([&] { return get_rel_namespace(table); }));
  });
}

void check_drop_owned(const DropOwnedStmt& statement) {
  std::set<Oid> roles;
  for (int i = 0; i < list_length(statement.roles); ++i) {
    roles.insert(pg::call(
        [&] { return get_rolespec_oid(list_nth_node(RoleSpec, statement.roles, i), true); }));
  }
  check_no_partition_dropped([&](Oid table) {
    return roles.contains(pg::call(
        [&] { return GetSysCacheOid1(RELOID, Anum_pg_class_relowner, ObjectIdGetDatum(table)); }));
  });
}

void start_command(Node* statement) {
  ColumnChange change;
  if (IsA(statement, AlterTableStmt)) {
    change = prepare_alter_table(*castNode(AlterTableStmt, statement));
  } else if (IsA(statement, AlterEnumStmt)) {
    change = prepare_enum_rename(*castNode(AlterEnumStmt, statement));
  } else if (IsA(statement, GrantStmt)) {
    access::exclude_extension_tables(*castNode(GrantStmt, statement));
  } else if (IsA(statement, DropOwnedStmt)) {
    check_drop_owned(*castNode(DropOwnedStmt, statement));
  } else if (IsA(statement, DropStmt)) {
    const DropStmt& drop = *castNode(DropStmt, statement);
    if (drop.removeType == OBJECT_TABLE) {
      prepare_drop_table(drop);
    } else if (drop.removeType == OBJECT_SCHEMA) {
      check_drop_schema(drop);
    }
  }
  if (change.released_triggers.empty() && change.untrained_sources.empty()) {
    get_column_changes().erase(statement);
  } else {
    get_column_changes()[statement] = std::move(change);
  }
}

void finish_alter_table(const AlterTableStmt& statement) {
  const Oid table = find_table(statement.relation);
  if (!OidIsValid(table)) {
    return;  // IF EXISTS skipped the command, and with it the ownership checks
  }
  for (int i = 0; i < list_length(statement.cmds); ++i) {
    const AlterTableCmd& command = *list_nth_node(AlterTableCmd, statement.cmds, i);
    const auto find_partition = [&] {
      return find_table(castNode(PartitionCmd, command.def)->name);
    };
    if (command.subtype == AT_AttachPartition) {
      add_source_partition(find_partition());
    } else if (command.subtype == AT_DetachPartition ||
               command.subtype == AT_DetachPartitionFinalize) {
      remove_source_partition(find_partition());
    } else if (command.subtype == AT_SetUnLogged) {
      if (ranges::any_of(storage::list_table_triggers(table),
                         std::mem_fn(&InstalledTrigger::trains_rows))) {
        check_source_table(table);
      }
    }
  }
}

void record_on_commit_action(const RangeVar* table, OnCommitAction on_commit) {
  if (on_commit == ONCOMMIT_DELETE_ROWS) {
    get_emptied_on_commit_tables().insert(pg::call([&] {
      return get_relname_relid(table->relname, LookupExplicitNamespace("pg_temp", true));
    }));
  }
}

void add_created_partitions() {
  for (const Oid table : list_command_objects(RelationRelationId)) {
    add_source_partition(table);
  }
}

void adopt_created_triggers() {
  for (const Oid trigger_id : list_command_objects(TriggerRelationId)) {
    if (const auto trigger = storage::find_installed_trigger(trigger_id)) {
      check_created_trigger(*trigger);
      record_dependencies(*trigger);
    }
  }
}

// A stored expression is text, so it does not follow a new name, other than its own columns'.
void check_expressions_after_rename() {
  std::optional<std::vector<ObjectAddress>> renamed_objects;
  for (const TriggerType type : storage::kTriggerTypes) {
    for (const InstalledTrigger& trigger : storage::list_installed_triggers(type)) {
      if (trigger.arguments.body_expression.empty()) {
        continue;
      }
      if (!renamed_objects) {
        renamed_objects = list_command_objects();
      }
      if (ranges::any_of(*renamed_objects, [&](const ObjectAddress& object) {
            return does_expression_name(trigger, object);
          })) {
        throw Error(ErrorCode::in_use,
                    "cannot rename or move an object that the body_expression on table " +
                        pg::format_relation_name(trigger.relation) + " uses",
                    "Call connotation_detach first, and install the trigger again afterwards.");
      }
    }
  }
}

void finish_command(Node* statement, CommandTag tag) {
  // For another tag, the start was not seen, so an entry would belong to a failed command.
  if (tag == CMDTAG_ALTER_TABLE || tag == CMDTAG_ALTER_TYPE) {
    if (const auto entry = get_column_changes().extract(statement)) {
      finish_column_change(entry.mapped());
    }
  }
  switch (nodeTag(statement)) {
    case T_AlterTableStmt:
      finish_alter_table(*castNode(AlterTableStmt, statement));
      break;
    case T_AlterEnumStmt:
      if (castNode(AlterEnumStmt, statement)->oldVal != nullptr) {
        check_expressions_after_rename();
      }
      break;
    case T_RenameStmt: {
      const RenameStmt& rename = *castNode(RenameStmt, statement);
      if (rename.renameType == OBJECT_COLUMN || rename.renameType == OBJECT_ATTRIBUTE) {
        follow_column_rename(rename);
      }
      check_expressions_after_rename();
      break;
    }
    case T_AlterObjectSchemaStmt:
      check_expressions_after_rename();
      break;
    case T_CreateStmt:
    case T_CreateForeignTableStmt: {
      const auto* create = reinterpret_cast<const CreateStmt*>(statement);
      record_on_commit_action(create->relation, create->oncommit);
      if (create->partbound != nullptr) {
        add_created_partitions();
      }
      break;
    }
    case T_CreateTableAsStmt: {
      const IntoClause* const into = castNode(CreateTableAsStmt, statement)->into;
      record_on_commit_action(into->rel, into->onCommit);
      break;
    }
    case T_CreateSchemaStmt:
      if (castNode(CreateSchemaStmt, statement)->schemaElts != NIL) {
        adopt_created_triggers();
        add_created_partitions();
      }
      break;
    case T_CreateTrigStmt:
      adopt_created_triggers();
      break;
    default:
      break;
  }
}

}  // namespace

bool is_emptied_on_commit(Oid table) { return get_emptied_on_commit_tables().contains(table); }

EVENT_TRIGGER_FUNCTION(connotation_follow_ddl) {
  if (std::string_view(event.event) == "ddl_command_start") {
    start_command(event.parsetree);
  } else {
    finish_command(event.parsetree, event.tag);
  }
}

// The update from 0.1.0 calls this once.
SQL_FUNCTION(connotation_adopt_triggers) {
  for (const TriggerType type : storage::kTriggerTypes) {
    for (const InstalledTrigger& trigger : storage::list_installed_triggers(type)) {
      // 0.1.0 ignored further arguments, so nobody checked the right to give them.
      if (trigger.argument_count > TriggerArguments::kPositionalCount) {
        throw Error(ErrorCode::wrong_state,
                    "a connotation trigger on table " + pg::format_relation_name(trigger.relation) +
                        " has " + std::to_string(trigger.argument_count) + " arguments",
                    "Version 0.1.0 creates no such trigger. Drop it, and update again.");
      }
      record_dependencies(trigger);
    }
  }
  return pg::return_void();
}

}  // namespace connotation::triggers
