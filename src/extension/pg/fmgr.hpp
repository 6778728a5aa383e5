// Wrappers for the function manager's version-1 calling convention.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "extension/pg/datum.hpp"
#include "extension/pg/memory_context.hpp"

namespace connotation::pg {

// Typed access to the arguments of a SQL function call.
class FunctionArgs {
 public:
  explicit FunctionArgs(FunctionCallInfo info) : info_(info) {}

  [[nodiscard]] FunctionCallInfo info() const { return info_; }
  [[nodiscard]] Oid function_oid() const { return info_->flinfo->fn_oid; }

  // Each getter takes a zero-based `index`, and returns std::nullopt if the argument is NULL.
  // It throws if the function is declared with fewer arguments.
  [[nodiscard]] std::optional<Datum> get_datum(int index) const {
    if (index >= info_->nargs) [[unlikely]] {
      throw_missing_argument(index);
    }
    return info_->args[index].isnull ? std::nullopt : std::optional(info_->args[index].value);
  }
  [[nodiscard]] std::optional<std::string_view> get_text(int index) const {
    return convert_argument(index, pg::get_text);
  }
  [[nodiscard]] std::optional<std::string_view> get_bytes(int index) const {
    return convert_argument(index, pg::get_bytes);
  }
  [[nodiscard]] std::optional<std::vector<std::string>> get_text_array(int index) const {
    return convert_argument(index, pg::get_text_array);
  }
  [[nodiscard]] std::optional<double> get_float8(int index) const {
    return convert_argument(
        index, +[](Datum value) { return DatumGetFloat8(value); });
  }
  [[nodiscard]] std::optional<std::int32_t> get_int4(int index) const {
    return convert_argument(
        index, +[](Datum value) { return DatumGetInt32(value); });
  }
  [[nodiscard]] std::optional<bool> get_bool(int index) const {
    return convert_argument(
        index, +[](Datum value) -> bool { return DatumGetBool(value); });
  }
  [[nodiscard]] std::optional<Oid> get_oid(int index) const {
    return convert_argument(
        index, +[](Datum value) { return DatumGetObjectId(value); });
  }

 private:
  template <typename T>
  std::optional<T> convert_argument(int index, T (*convert)(Datum)) const {
    const std::optional<Datum> datum = get_datum(index);
    return datum ? std::optional<T>(convert(*datum)) : std::nullopt;
  }

  [[noreturn]] void throw_missing_argument(int index) const;

  FunctionCallInfo info_;
};

// The return value of a function that returns void or a materialized set.
inline Value return_void() { return Value::from_datum(0); }

// Begins the definition of a C symbol that PostgreSQL loads by name. The body must not throw.
#define EXPORTED_FUNCTION(name)             \
  extern "C" {                              \
  PGDLLEXPORT Datum name(PG_FUNCTION_ARGS); \
  PG_FUNCTION_INFO_V1(name);                \
  }                                         \
  Datum name(PG_FUNCTION_ARGS)

// Calls `body` inside pg::enter. Raises an error if there is no active snapshot.
Datum invoke(FunctionCallInfo info, Value (*body)(const FunctionArgs&));

// Begins the definition of a SQL-callable function. The body receives `args` and returns a Value.
#define SQL_FUNCTION(name)                                            \
  static pg::Value name##_body(const pg::FunctionArgs& args);         \
  EXPORTED_FUNCTION(name) { return pg::invoke(fcinfo, name##_body); } \
  static pg::Value name##_body([[maybe_unused]] const pg::FunctionArgs& args)

// Calls `body` inside pg::enter. Raises an error unless the caller is the event trigger manager.
Datum invoke(FunctionCallInfo info, void (*body)(const EventTriggerData&));

// Begins the definition of an event trigger function. The body receives `event`, and may run
// without an active snapshot.
#define EVENT_TRIGGER_FUNCTION(name)                                  \
  static void name##_body(const EventTriggerData& event);             \
  EXPORTED_FUNCTION(name) { return pg::invoke(fcinfo, name##_body); } \
  static void name##_body([[maybe_unused]] const EventTriggerData& event)

[[noreturn]] void throw_null_argument(std::string_view name);

// Returns the value of `argument`, or throws an error that includes `name` if it is NULL.
template <typename T>
T require_argument(std::optional<T> argument, std::string_view name) {
  if (!argument) {
    throw_null_argument(name);
  }
  return *std::move(argument);
}

// Throws if the function is declared with another number of columns than `row` has, or with other
// types.
void check_result_columns(Oid function_oid, TupleDesc descriptor, std::initializer_list<Value> row);

// The materialized result of a set-returning function. Spills to disk beyond work_mem.
class ResultSet {
 public:
  explicit ResultSet(const FunctionArgs& args);

  // Appends `row`, and frees everything that was palloc'd since the previous row.
  void add(std::initializer_list<Value> row);

 private:
  Oid function_oid_;
  ReturnSetInfo* result_info_;
  TempMemoryContext row_context_;
};

// Returns the state stored in the call site's fn_extra, constructing it from `arguments` on the
// first call. In PL/pgSQL, the state can outlive a statement.
template <typename T, typename... Arguments>
T& get_call_site_state(const FunctionArgs& args, Arguments&&... arguments) {
  FmgrInfo* function_info = args.info()->flinfo;
  if (function_info->fn_extra == nullptr) {
    const MemoryContextScope function_context(function_info->fn_mcxt);
    function_info->fn_extra =
        make_in_context<T>(function_info->fn_mcxt, std::forward<Arguments>(arguments)...);
  }
  return *static_cast<T*>(function_info->fn_extra);
}

}  // namespace connotation::pg
