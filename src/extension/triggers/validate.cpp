#include "extension/triggers/validate.hpp"

#include <optional>

#include "core/common/message_format.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/settings_table.hpp"
#include "extension/triggers/body_expression.hpp"
#include "extension/triggers/ddl_event_trigger.hpp"
#include "extension/triggers/row_text.hpp"

namespace connotation::triggers {
namespace {

void check_writable(const ColumnAccessor& column) {
  if (column.attribute().attgenerated != 0 || column.attribute().attidentity != 0) {
    throw Error(ErrorCode::unsupported, column.format_description() + " is generated",
                "A trigger cannot set it. Use an ordinary column.");
  }
}

bool has_default_label(const TriggerTable& table, const ColumnAccessor& column) {
  const Node* const default_expression = pg::call([&] {
    return eval_const_expressions(nullptr, build_column_default(table.relation(), column.number()));
  });
  if (default_expression == nullptr || !IsA(default_expression, Const)) {
    return default_expression != nullptr;
  }
  const auto* constant = reinterpret_cast<const Const*>(default_expression);
  const std::optional<Datum> text =
      constant->constisnull ? std::nullopt
                            : column.get_text(pg::Value::from_datum(constant->constvalue));
  return !is_blank(text);
}

// Tuple routing precedes the trigger, which cannot move the row to another partition.
void check_not_partition_key(const TriggerTable& table, const std::string& name) {
  const ColumnAccessor column = table.get_column(name);
  if (pg::call([&] {
        Bitmapset* const attribute_set =
            bms_make_singleton(column.number() - FirstLowInvalidHeapAttributeNumber);
        return has_partition_attrs(table.relation(), attribute_set, nullptr);
      })) {
    throw Error(ErrorCode::unsupported, column.format_description() + " is part of a partition key",
                "A trigger cannot move a row to another partition. Call connotation_classify in "
                "the INSERT instead.");
  }
}

// With a shared column, the trigger that fires last would overwrite the other probability.
void check_distinct_probability_columns(const TriggerArguments& arguments,
                                        const TriggerArguments& other) {
  if (!arguments.probability_column.empty() &&
      arguments.probability_column == other.probability_column) {
    throw Error(ErrorCode::duplicate_object,
                "column " + quote_value(arguments.probability_column) +
                    " already holds the probability for column " + quote_value(other.label_column),
                "Use a separate probability_column for each label_column.");
  }
}

void check_body(const TriggerTable& table, TriggerType type, const TriggerArguments& arguments) {
  if (arguments.body_expression.empty()) {
    if (const ColumnAccessor column = table.get_column(arguments.body_column);
        !column.type().is_textual()) {
      throw Error(ErrorCode::wrong_type, column.format_description() + " is not text",
                  "Pass body_column before label_column.",
                  "Its type is " + column.type().name() + ".");
    }
    return;
  }
  const ExpressionScope scope(table.relation()->rd_rel->relowner);
  Node* const expression = parse_body_expression(table.relation(), arguments.body_expression);
  if (const pg::TypeRef result{pg::call([&] { return exprType(expression); })};
      !result.is_textual()) {
    throw Error(ErrorCode::wrong_type, "body_expression must be text, not " + result.name(),
                "Cast it, or use ->> for a JSON field.");
  }
  if (type == TriggerType::train && !is_deterministic(expression)) {
    throw Error(ErrorCode::invalid_argument,
                "cannot auto-train from body_expression " + quote_value(arguments.body_expression) +
                    " because its text can change",
                "Use only immutable functions, concat, concat_ws, format and array_to_string.");
  }
}

// A trigger that reads its own output would change its input with each write.
void check_not_input(const TriggerTable& table, TriggerType type, const TriggerArguments& arguments,
                     const ColumnAccessor& column) {
  if (RowText::make_body(table.relation(), type, arguments, kColumnNameHint).reads(column) ||
      (!arguments.model_column.empty() &&
       RowText::make_column(table.relation(), type, arguments.model_column, kColumnNameHint)
           .reads(column))) {
    throw Error(ErrorCode::invalid_argument, column.format_description() + " is given twice",
                "The text and model_column must not use label_column or probability_column.");
  }
}

void check_probability_column(const ColumnAccessor& probability_column) {
  check_writable(probability_column);
  if (probability_column.attribute().attnotnull) {
    throw Error(
        ErrorCode::unsupported, probability_column.format_description() + " is NOT NULL",
        "The probability is NULL for a corrected row or a text with no known word. Drop the "
        "constraint.");
  }
  const Oid base_type = pg::call([&] { return getBaseType(probability_column.type().id); });
  if (base_type != FLOAT8OID && base_type != FLOAT4OID && base_type != NUMERICOID) {
    throw Error(ErrorCode::wrong_type,
                probability_column.format_description() + " cannot hold a probability",
                "Use double precision, real or numeric.",
                "Its type is " + probability_column.type().name() + ".");
  }
  const pg::ErrorContext context("storing probability 1 in " +
                                 probability_column.format_description());
  pg::Cast({FLOAT8OID}, probability_column.type())(1.0);
}

void check_label_column(const TriggerTable& table, const TriggerArguments& arguments) {
  const ColumnAccessor column = table.get_column(arguments.label_column);
  check_writable(column);
  if (!arguments.overwrite && has_default_label(table, column)) {
    throw Error(ErrorCode::unsupported, column.format_description() + " has a default",
                "The trigger does not overwrite a default label. Drop the default.");
  }
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::latest);
  if (const ModelConfigPtr config = storage::find_model_config(arguments.model)) {
    for (LabelId label = 0; label < config->labels().size(); ++label) {
      static_cast<void>(column.make_label_value(config->settings(), {&label, 1}));
    }
  }
}

// A row must be untrained with the label and the model that it was trained with. An enum's text
// changes only by RENAME VALUE, which locks the type but not the table, and cannot see an
// uncommitted trigger; so this locks the type. An array is as immutable as its elements.
void check_text_is_immutable(const ColumnAccessor& column) {
  const Oid type = column.type().get_scalar_base_type();
  if (pg::call([&] { return type_is_enum(type); })) {
    pg::call([&] { LockDatabaseObject(TypeRelationId, type, 0, RowShareLock); });
  } else if (!pg::Cast(column.is_array() ? pg::TypeRef{type} : column.type(), {TEXTOID})
                  .is_immutable()) {
    throw Error(
        ErrorCode::unsupported,
        "cannot auto-train from " + column.format_description() + " because its text can change",
        "Use a column of another type, such as text, or use connotation_train_from.",
        "The cast from " + column.type().name() + " to text is not immutable.");
  }
}

// Returns true if `column` is `source` or a generated column that references `source`.
bool is_derived_from(Relation table, const std::string& column, const std::string& source) {
  const auto find_number = [&](const std::string& name) {
    return pg::find_column_number(table->rd_id, pg::to_server_encoding(name));
  };
  const AttrNumber number = find_number(column);
  return column == source ||
         (number > 0 && TupleDescAttr(table->rd_att, number - 1)->attgenerated != 0 &&
          references_column(pg::call([&] { return build_column_default(table, number); }),
                            find_number(source)));
}

[[noreturn]] void throw_unsupported_source(Oid table_id, const std::string& reason,
                                           const char* hint) {
  throw Error(ErrorCode::unsupported,
              "cannot auto-train from table " + pg::format_relation_name(table_id) + " " + reason,
              hint);
}

}  // namespace

Oid check_trigger_privilege(Oid table_id) {
  const char kind = pg::call([&] {
    if (pg_class_aclcheck(table_id, GetUserId(), ACL_TRIGGER) != ACLCHECK_OK) {
      ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
              errmsg("permission denied for table %s", get_rel_name(table_id)),
              errhint("Installing a trigger requires the TRIGGER privilege on the table."));
    }
    return get_rel_relkind(table_id);
  });
  if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE) {
    throw Error(ErrorCode::wrong_object, pg::format_relation_name(table_id) + " is not a table",
                "Install the trigger on the table that holds the rows.");
  }
  return table_id;
}

bool is_table_owner(Oid table_id) { return pg::is_owner({RelationRelationId, table_id, 0}); }

// A partition can have another owner, as whom the expression would run.
void check_expression_privilege(Oid table_id) {
  for (const Oid table : list_partition_tree(table_id, NoLock)) {
    if (!is_table_owner(table)) {
      throw Error(
          ErrorCode::insufficient_privilege,
          "must be owner of table " + pg::format_relation_name(table) + " to use body_expression",
          "The expression runs with the privileges of the table's owner.");
    }
  }
}

void check_read_privilege(const TriggerTable& table, const TriggerArguments& arguments) {
  const Oid table_id = table.id();
  if (pg::call([&] { return check_enable_rls(table_id, InvalidOid, true); }) == RLS_ENABLED) {
    throw_unsupported_source(
        table_id, "while row security hides its rows",
        "Call connotation_auto_train as a role that bypasses the table's policies.");
  }
  if (pg::call([&] { return pg_class_aclcheck(table_id, GetUserId(), ACL_SELECT); }) ==
      ACLCHECK_OK) {
    return;
  }
  // An expression is the owner's, so it needs no check.
  for (const std::string& name :
       {arguments.body_column, arguments.label_column, arguments.model_column}) {
    const AttrNumber column = name.empty() ? AttrNumber{0} : table.get_column(name).number();
    if (column > 0 && pg::call([&] {
                        return pg_attribute_aclcheck(table_id, column, GetUserId(), ACL_SELECT);
                      }) != ACLCHECK_OK) {
      throw Error(
          ErrorCode::insufficient_privilege,
          "permission denied for table " + pg::format_relation_name(table_id),
          "Auto-training requires the SELECT privilege on column " + quote_value(name) + ".");
    }
  }
}

void check_trigger_columns(const TriggerTable& table, TriggerType type,
                           const TriggerArguments& arguments) {
  check_body(table, type, arguments);
  const ColumnAccessor label = table.get_column(arguments.label_column);
  check_not_input(table, type, arguments, label);
  if (type == TriggerType::train) {
    check_text_is_immutable(label);
    if (!arguments.model_column.empty()) {
      check_text_is_immutable(table.get_column(arguments.model_column));
    }
    return;
  }
  check_label_column(table, arguments);
  if (!arguments.probability_column.empty()) {
    const ColumnAccessor probability = table.get_column(arguments.probability_column);
    if (probability.number() == label.number()) {
      throw Error(ErrorCode::invalid_argument, label.format_description() + " is given twice",
                  "probability_column must differ from label_column.");
    }
    check_not_input(table, type, arguments, probability);
    check_probability_column(probability);
  }
}

void check_source_table(Oid table_id) {
  constexpr const char* kHint =
      "Its rows can change without firing a trigger. Keep the labelled rows in an ordinary table, "
      "or use connotation_train_from.";
  if (pg::get_relation_kind(table_id) == RELKIND_FOREIGN_TABLE) {
    throw_unsupported_source(table_id, "because it is a foreign table", kHint);
  }
  if (pg::is_unlogged(table_id)) {
    throw_unsupported_source(table_id, "because it is unlogged", kHint);
  }
  if (is_emptied_on_commit(table_id)) {
    throw_unsupported_source(table_id, "because it has ON COMMIT DELETE ROWS", kHint);
  }
}

void check_table_not_in_use(Oid table_id) {
  if (TriggerTable(table_id, NoLock).is_in_use()) {
    throw Error(ErrorCode::in_use,
                "cannot count the rows of table " + pg::format_relation_name(table_id) +
                    " while a running query uses it",
                "Call the function in a separate statement, with no cursor open on the table.");
  }
}

void check_no_feedback_loop(const TriggerTable& table, TriggerType type,
                            const TriggerArguments& arguments) {
  for (const InstalledTrigger& other : storage::list_table_triggers(table.id())) {
    const TriggerArguments& labelling = type == TriggerType::label ? arguments : other.arguments;
    const TriggerArguments& training = type == TriggerType::train ? arguments : other.arguments;
    const bool may_share_model = labelling.model == training.model ||
                                 !labelling.model_column.empty() || !training.model_column.empty();
    if (other.type != type && may_share_model &&
        is_derived_from(table.relation(), training.label_column, labelling.label_column)) {
      throw Error(ErrorCode::invalid_argument,
                  (arguments.model.empty() ? "a model" : "model " + quote_value(arguments.model)) +
                      " would be trained on its own predictions in column " +
                      quote_value(training.label_column),
                  "Store ground-truth labels in a separate column, and train on that column.");
    }
  }
}

void check_partition_tree(const TriggerTable& table, TriggerType type,
                          const TriggerArguments& arguments) {
  std::vector<Oid> table_ids = list_partition_tree(table.id(), ShareRowExclusiveLock);
  const std::vector<Oid> ancestors = list_partition_ancestors(table.id());
  table_ids.insert(table_ids.end(), ancestors.begin(), ancestors.end());
  for (const Oid table_id : table_ids) {
    const TriggerTable related_table(table_id, AccessShareLock);
    check_no_feedback_loop(related_table, type, arguments);
    if (type == TriggerType::label) {
      check_not_partition_key(related_table, arguments.label_column);
      if (!arguments.probability_column.empty()) {
        check_not_partition_key(related_table, arguments.probability_column);
      }
    }
    for (const InstalledTrigger& other : storage::list_table_triggers(table_id)) {
      if (other.type != type || !other.for_each_row || other.is_clone) {
        continue;
      }
      if (other.arguments.label_column != arguments.label_column) {
        check_distinct_probability_columns(arguments, other.arguments);
      } else if (table_id != table.id()) {
        throw Error(ErrorCode::duplicate_object,
                    "column " + quote_value(arguments.label_column) + " is already " +
                        (type == TriggerType::label ? "labelled" : "trained on") +
                        " through table " + pg::format_relation_name(table_id),
                    "Call connotation_detach for that table first.");
      }
    }
  }
}

}  // namespace connotation::triggers
