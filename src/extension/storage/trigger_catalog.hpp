// Looks up the extension's triggers. pg_trigger is their only record: a trigger's settings are its
// arguments, so they are dumped, restored and dropped with it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "extension/pg/fmgr.hpp"

namespace connotation::storage {

enum class TriggerType : std::uint8_t { label, train };
inline constexpr std::array kTriggerTypes{TriggerType::label, TriggerType::train};

Oid get_trigger_function_id(TriggerType type);

// Columns and roles are identified by name, because numbers can change in a restore. An empty
// string means that the setting is not used.
struct TriggerArguments {
  // The first arguments are positional, as in 0.1.0. The others have the form name=value.
  static constexpr std::size_t kPositionalCount = 5;

  std::string body_column;
  std::string label_column;
  std::string model;
  std::optional<double> threshold = {};
  std::string probability_column = {};

  bool overwrite = false;
  std::string body_expression = {};  // instead of body_column
  std::string model_column = {};     // instead of model
  std::string installer = {};        // the role whose access limits model_column

  static TriggerArguments parse(std::span<char* const> values);
  [[nodiscard]] std::vector<std::string> format() const;

  // Returns InvalidOid if the role does not exist.
  [[nodiscard]] Oid find_installer() const;

  bool operator==(const TriggerArguments&) const = default;
};

struct InstalledTrigger {
  Oid id;
  Oid relation;
  TriggerType type;
  bool for_each_row;
  bool is_clone;        // of a row trigger on a partitioned ancestor
  bool is_conditional;  // has a WHEN clause or a column list, so it was created manually
  char firing_mode;     // pg_trigger.tgenabled
  std::size_t argument_count;
  TriggerArguments arguments;

  [[nodiscard]] bool trains_rows() const { return type == TriggerType::train && for_each_row; }
};

// These read the latest catalog, and lock no table.

// Returns std::nullopt if `trigger_id` is not one of the extension's triggers.
std::optional<InstalledTrigger> find_installed_trigger(Oid trigger_id);

// Returns the triggers on `table`, including clones.
std::vector<InstalledTrigger> list_table_triggers(Oid table);

// Returns the database's triggers of `type` in OID order (oldest first), excluding clones.
std::vector<InstalledTrigger> list_installed_triggers(TriggerType type);

TriggerArguments get_trigger_arguments(const Trigger& trigger);

}  // namespace connotation::storage
