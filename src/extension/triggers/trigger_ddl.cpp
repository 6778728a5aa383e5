#include "extension/triggers/trigger_ddl.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/common/ranges.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/triggers/trigger_table.hpp"

namespace connotation::triggers {
namespace {

constexpr std::array kColumnArguments{
    &TriggerArguments::body_column, &TriggerArguments::label_column,
    &TriggerArguments::probability_column, &TriggerArguments::model_column};

struct TriggerDefinition {
  const char* name_suffix;
  TriggerType type;
  std::int16_t timing;
  std::int16_t events;
};

constexpr TriggerDefinition kLabelRows{"auto_label", TriggerType::label, TRIGGER_TYPE_BEFORE,
                                       TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE};
constexpr TriggerDefinition kTrainRows{
    "auto_train", TriggerType::train, TRIGGER_TYPE_AFTER,
    TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_DELETE};
constexpr std::array<TriggerDefinition, kTruncateTriggerCount> kTruncateTriggers{{
    {"auto_train_truncate", TriggerType::train, TRIGGER_TYPE_BEFORE, TRIGGER_TYPE_TRUNCATE},
    {"auto_train_truncated", TriggerType::train, TRIGGER_TYPE_AFTER, TRIGGER_TYPE_TRUNCATE},
}};

HeapTuple get_trigger_tuple(Oid trigger_id) {
  return pg::scan_catalog(TriggerRelationId, TriggerOidIndexId,
                          {{Anum_pg_trigger_oid, F_OIDEQ, ObjectIdGetDatum(trigger_id)}})
      .at(0);
}

// The name must also be free for the clones.
char* choose_trigger_name(Oid table, const std::string& label_column, const char* name_suffix) {
  const char* const column = pg::to_server_encoding(label_column);
  const std::vector<Oid> tables = list_partition_tree(table, NoLock);
  for (int attempt = 0;; ++attempt) {
    const std::string suffix = name_suffix + (attempt > 0 ? std::to_string(attempt) : "");
    char* const name =
        pg::call([&] { return makeObjectName("connotation", column, suffix.c_str()); });
    if (!ranges::any_of(tables, [&](Oid other) {
          return OidIsValid(pg::call([&] { return get_trigger_oid(other, name, true); }));
        })) {
      return name;
    }
  }
}

void create_trigger(Oid table, const TriggerDefinition& definition,
                    const TriggerArguments& arguments, Oid replaced, char firing_mode) {
  CreateTrigStmt* const statement = pg::call([] { return makeNode(CreateTrigStmt); });
  statement->replace = OidIsValid(replaced);
  statement->trigname =
      statement->replace
          ? pg::get_form<Form_pg_trigger>(get_trigger_tuple(replaced))->tgname.data
          : choose_trigger_name(table, arguments.label_column, definition.name_suffix);
  statement->row = definition.events != TRIGGER_TYPE_TRUNCATE;
  statement->timing = definition.timing;
  statement->events = definition.events;
  for (const std::string& value : arguments.format()) {
    const char* const text = pg::to_server_encoding(value);
    pg::call([&] { statement->args = lappend(statement->args, makeString(pstrdup(text))); });
  }
  const Oid function = storage::get_trigger_function_id(definition.type);
  const Oid trigger_id = pg::call([&] {
    statement->funcname = lappend(NIL, makeString(get_func_name(function)));
    const ObjectAddress address =
        CreateTriggerFiringOn(statement, nullptr, table, InvalidOid, InvalidOid, InvalidOid,
                              function, InvalidOid, nullptr, false, false, firing_mode);
    CommandCounterIncrement();
    return address.objectId;
  });
  record_dependencies(storage::find_installed_trigger(trigger_id).value());
}

// Returns null if `trigger` has no expression.
Node* parse_stored_expression(const InstalledTrigger& trigger,
                              const ColumnRename* rename = nullptr) {
  if (trigger.arguments.body_expression.empty()) {
    return nullptr;
  }
  const TriggerTable table(trigger.relation, AccessShareLock);
  const ExpressionScope scope(GetUserId());
  return parse_body_expression(table.relation(), trigger.arguments.body_expression, rename);
}

std::vector<HeapTuple> scan_dependencies(Oid trigger_id) {
  return pg::scan_catalog(DependRelationId, DependDependerIndexId,
                          {{Anum_pg_depend_classid, F_OIDEQ, ObjectIdGetDatum(TriggerRelationId)},
                           {Anum_pg_depend_objid, F_OIDEQ, ObjectIdGetDatum(trigger_id)}});
}

// Whether renaming or moving `renamed` changes how an expression must refer to `object`. May raise.
bool is_name_affected(ObjectAddress object, const ObjectAddress& renamed) {
  if (object.classId == TypeRelationId && type_is_array(object.objectId)) {
    object.objectId = get_element_type(object.objectId);
  }
  if (object.classId == renamed.classId && object.objectId == renamed.objectId) {
    return object.objectSubId == renamed.objectSubId;
  }
  if (object.objectSubId != 0) {
    return false;  // a field's name is not qualified
  }
  return (renamed.classId == NamespaceRelationId &&
          get_object_namespace(&object) == renamed.objectId) ||
         (renamed.classId == ExtensionRelationId &&
          getExtensionOfObject(object.classId, object.objectId) == renamed.objectId);
}

// Deletes those of the trigger's normal dependencies that `predicate` selects.
template <typename Predicate>
void delete_dependencies(Oid trigger_id, Predicate predicate) {
  for (HeapTuple tuple : scan_dependencies(trigger_id)) {
    const FormData_pg_depend& dependency = *pg::get_form<Form_pg_depend>(tuple);
    if (dependency.deptype == DEPENDENCY_NORMAL && predicate(dependency)) {
      pg::call([&] {
        Relation catalog = table_open(DependRelationId, RowExclusiveLock);
        CatalogTupleDelete(catalog, &tuple->t_self);
        table_close(catalog, RowExclusiveLock);
      });
    }
  }
  pg::call([] { CommandCounterIncrement(); });
}

}  // namespace

void create_row_trigger(Oid table, TriggerType type, const TriggerArguments& arguments,
                        Oid replaced, char firing_mode) {
  create_trigger(table, type == TriggerType::label ? kLabelRows : kTrainRows, arguments, replaced,
                 firing_mode);
}

void create_truncate_triggers(Oid table, const TriggerArguments& arguments, char firing_mode) {
  for (const TriggerDefinition& definition : kTruncateTriggers) {
    create_trigger(table, definition, arguments, InvalidOid, firing_mode);
  }
}

void drop_trigger(const InstalledTrigger& trigger) {
  pg::call([&] {
    const ObjectAddress address{TriggerRelationId, trigger.id, 0};
    performDeletion(&address, DROP_RESTRICT, PERFORM_DELETION_INTERNAL);
    CommandCounterIncrement();
  });
}

bool uses_column(const InstalledTrigger& trigger, const char* name) {
  if (ranges::any_of(kColumnArguments, [&](auto member) {
        return std::strcmp(pg::to_server_encoding(trigger.arguments.*member), name) == 0;
      })) {
    return true;
  }
  return references_column(parse_stored_expression(trigger),
                           pg::find_column_number(trigger.relation, name));
}

bool does_expression_name(const InstalledTrigger& trigger, const ObjectAddress& object) {
  const Oid function = storage::get_trigger_function_id(trigger.type);
  return ranges::any_of(scan_dependencies(trigger.id), [&](HeapTuple tuple) {
    const FormData_pg_depend& dependency = *pg::get_form<Form_pg_depend>(tuple);
    const ObjectAddress used{dependency.refclassid, dependency.refobjid, dependency.refobjsubid};
    const bool is_trigger_part =
        (used.classId == ProcedureRelationId && used.objectId == function) ||
        (used.classId == RelationRelationId && used.objectId == trigger.relation);
    return !is_trigger_part && pg::call([&] { return is_name_affected(used, object); });
  });
}

void record_dependencies(const InstalledTrigger& trigger,
                         std::span<const char* const> released_columns) {
  // A clone cannot lose an inherited column. A condition has dependencies that must stay.
  if (trigger.is_clone || trigger.is_conditional) {
    return;
  }
  const Oid function = storage::get_trigger_function_id(trigger.type);
  delete_dependencies(trigger.id, [&](const FormData_pg_depend& dependency) {
    return dependency.refclassid != ProcedureRelationId || dependency.refobjid != function;
  });
  const ObjectAddress self{TriggerRelationId, trigger.id, 0};
  for (const auto member : kColumnArguments) {
    const ObjectAddress column{
        RelationRelationId, trigger.relation,
        pg::find_column_number(trigger.relation,
                               pg::to_server_encoding(trigger.arguments.*member))};
    if (column.objectSubId > 0) {
      pg::call([&] { recordDependencyOn(&self, &column, DEPENDENCY_NORMAL); });
    }
  }
  Node* const expression = parse_stored_expression(trigger);
  pg::call([&] {
    recordDependencyOnSingleRelExpr(&self, expression, trigger.relation, DEPENDENCY_NORMAL,
                                    DEPENDENCY_NORMAL, false);
    CommandCounterIncrement();
  });
  for (const char* const name : released_columns) {
    const AttrNumber column = pg::find_column_number(trigger.relation, name);
    delete_dependencies(trigger.id, [&](const FormData_pg_depend& dependency) {
      return dependency.refclassid == RelationRelationId &&
             dependency.refobjid == trigger.relation && dependency.refobjsubid == column;
    });
  }
}

// CREATE OR REPLACE TRIGGER would also enable a disabled trigger, and cannot change a clone.
void update_arguments(const InstalledTrigger& trigger, const TriggerArguments& arguments) {
  const std::vector<std::string> argument_list = arguments.format();
  std::string bytes;
  for (const std::string& value : argument_list) {
    bytes.append(pg::to_server_encoding(value)).push_back('\0');
  }
  std::array<int, 2> columns{Anum_pg_trigger_tgnargs, Anum_pg_trigger_tgargs};
  pg::DatumArrays values(
      {static_cast<std::int16_t>(argument_list.size()), pg::Value::from_bytes(bytes)});
  HeapTuple const old_tuple = get_trigger_tuple(trigger.id);
  pg::call([&] {
    Relation catalog = table_open(TriggerRelationId, RowExclusiveLock);
    CatalogTupleUpdate(
        catalog, &old_tuple->t_self,
        heap_modify_tuple_by_cols(old_tuple, RelationGetDescr(catalog), columns.size(),
                                  columns.data(), values.values.data(), values.nulls.data()));
    table_close(catalog, RowExclusiveLock);
    CacheInvalidateRelcacheByRelid(trigger.relation);
    CommandCounterIncrement();
  });
}

void rename_trigger_column(const InstalledTrigger& trigger, const ColumnRename& rename) {
  TriggerArguments arguments = trigger.arguments;
  for (const auto member : kColumnArguments) {
    if (std::strcmp(pg::to_server_encoding(arguments.*member), rename.old_name) == 0) {
      arguments.*member = pg::from_server_encoding(rename.new_name);
    }
  }
  if (Node* const expression = parse_stored_expression(trigger, &rename)) {
    const TriggerTable table(trigger.relation, AccessShareLock);
    arguments.body_expression = format_body_expression(table.relation(), expression);
  }
  if (arguments != trigger.arguments) {
    update_arguments(trigger, arguments);
  }
}

}  // namespace connotation::triggers
