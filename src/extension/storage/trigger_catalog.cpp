#include "extension/storage/trigger_catalog.hpp"

#include <cstdlib>
#include <cstring>
#include <set>

#include "core/common/message_format.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/storage/extension_oids.hpp"

namespace connotation::storage {
namespace {

constexpr std::size_t kRequiredArgumentCount = 3;
constexpr std::string_view kOverwriteArgument = "overwrite=true";

struct NamedArgument {
  std::string_view prefix;
  std::string TriggerArguments::*member;
};

constexpr std::array<NamedArgument, 3> kNamedArguments{{
    {"body_expression=", &TriggerArguments::body_expression},
    {"model_column=", &TriggerArguments::model_column},
    {"installer=", &TriggerArguments::installer},
}};

// Returns a value that check_threshold rejects if `text` is not a number.
double parse_threshold(const std::string& text) {
  char* end = nullptr;
  const double threshold = std::strtod(text.c_str(), &end);
  return *end == '\0' ? threshold : -1;
}

// Splits pg_trigger.tgargs, in which each argument is NUL-terminated.
std::vector<char*> split_trigger_arguments(HeapTuple trigger) {
  char* cursor = pg::call([&] {
    Relation catalog = table_open(TriggerRelationId, AccessShareLock);
    bool is_null = false;
    const Datum bytes =
        heap_getattr(trigger, Anum_pg_trigger_tgargs, RelationGetDescr(catalog), &is_null);
    table_close(catalog, AccessShareLock);
    bytea* const arguments = DatumGetByteaPP(bytes);
    return VARDATA_ANY(arguments);
  });
  std::vector<char*> arguments(pg::get_form<Form_pg_trigger>(trigger)->tgnargs);
  for (char*& argument : arguments) {
    argument = cursor;
    cursor += std::strlen(cursor) + 1;
  }
  return arguments;
}

// Returns the extension's triggers among the rows of pg_trigger in which `column` equals `value`.
std::vector<InstalledTrigger> scan_triggers(Oid index, AttrNumber column, Oid value) {
  const pg::TempMemoryContext temp_context;
  std::vector<InstalledTrigger> triggers;
  for (HeapTuple tuple :
       pg::scan_catalog(TriggerRelationId, index, {{column, F_OIDEQ, ObjectIdGetDatum(value)}})) {
    const auto* trigger = pg::get_form<Form_pg_trigger>(tuple);
    for (const TriggerType type : kTriggerTypes) {
      if (!trigger->tgisinternal && trigger->tgfoid == get_trigger_function_id(type)) {
        const std::vector<char*> values = split_trigger_arguments(tuple);
        triggers.push_back(
            {.id = trigger->oid,
             .relation = trigger->tgrelid,
             .type = type,
             .for_each_row = TRIGGER_FOR_ROW(trigger->tgtype) != 0,
             .is_clone = OidIsValid(trigger->tgparentid),
             .is_conditional = trigger->tgattr.dim1 > 0 ||
                               !heap_attisnull(tuple, Anum_pg_trigger_tgqual, nullptr),
             .firing_mode = trigger->tgenabled,
             .argument_count = values.size(),
             .arguments = TriggerArguments::parse(values)});
      }
    }
  }
  return triggers;
}

}  // namespace

Oid get_trigger_function_id(TriggerType type) {
  const char* const name =
      type == TriggerType::label ? "connotation_label_row" : "connotation_learn_row";
  const Oid schema = get_extension_schema();
  return pg::call([&] {
    return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
                           PointerGetDatum(buildoidvector(nullptr, 0)), ObjectIdGetDatum(schema));
  });
}

// Does not throw on malformed `values`, so that one manually created trigger cannot prevent listing
// the others.
TriggerArguments TriggerArguments::parse(std::span<char* const> values) {
  const auto get_argument = [&](std::size_t index) {
    return index < values.size() ? pg::from_server_encoding(values[index]) : std::string();
  };
  TriggerArguments arguments{get_argument(0), get_argument(1), get_argument(2)};
  if (const std::string threshold = get_argument(3); !threshold.empty()) {
    arguments.threshold = parse_threshold(threshold);
  }
  arguments.probability_column = get_argument(4);
  for (std::size_t i = kPositionalCount; i < values.size(); ++i) {
    const std::string value = get_argument(i);
    arguments.overwrite = arguments.overwrite || value == kOverwriteArgument;
    for (const auto& [prefix, member] : kNamedArguments) {
      if (value.starts_with(prefix)) {
        arguments.*member = value.substr(prefix.size());
      }
    }
  }
  // No code may disagree about which of two alternatives applies.
  if (!arguments.body_expression.empty()) {
    arguments.body_column.clear();
  }
  if (!arguments.model_column.empty()) {
    arguments.model.clear();
  }
  return arguments;
}

std::vector<std::string> TriggerArguments::format() const {
  std::vector<std::string> values{body_column, label_column, model,
                                  threshold ? format_double(*threshold) : "", probability_column};
  if (overwrite) {
    values.emplace_back(kOverwriteArgument);
  }
  for (const auto& [prefix, member] : kNamedArguments) {
    if (!(this->*member).empty()) {
      values.push_back(std::string(prefix) + this->*member);
    }
  }
  while (values.size() > kRequiredArgumentCount && values.back().empty()) {
    values.pop_back();
  }
  return values;
}

Oid TriggerArguments::find_installer() const {
  const char* const name = pg::to_server_encoding(installer);
  return pg::call([&] { return get_role_oid(name, true); });
}

std::optional<InstalledTrigger> find_installed_trigger(Oid trigger_id) {
  std::vector<InstalledTrigger> triggers =
      scan_triggers(TriggerOidIndexId, Anum_pg_trigger_oid, trigger_id);
  return triggers.empty() ? std::nullopt : std::optional(std::move(triggers.front()));
}

std::vector<InstalledTrigger> list_table_triggers(Oid table) {
  return scan_triggers(TriggerRelidNameIndexId, Anum_pg_trigger_tgrelid, table);
}

std::vector<InstalledTrigger> list_installed_triggers(TriggerType type) {
  const pg::TempMemoryContext temp_context;
  const std::vector<Oid> trigger_ids = pg::find_dependents(
      TriggerRelationId, {ProcedureRelationId, get_trigger_function_id(type), 0},
      DEPENDENCY_NORMAL);
  std::vector<InstalledTrigger> triggers;
  for (const Oid trigger_id : std::set(trigger_ids.begin(), trigger_ids.end())) {
    // Check the type: any trigger can depend on the function by referencing it in a WHEN clause.
    if (std::optional<InstalledTrigger> trigger = find_installed_trigger(trigger_id);
        trigger && trigger->type == type && !trigger->is_clone) {
      triggers.push_back(*std::move(trigger));
    }
  }
  return triggers;
}

TriggerArguments get_trigger_arguments(const Trigger& trigger) {
  return TriggerArguments::parse({trigger.tgargs, static_cast<std::size_t>(trigger.tgnargs)});
}

}  // namespace connotation::storage
