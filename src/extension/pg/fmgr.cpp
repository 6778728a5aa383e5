#include "extension/pg/fmgr.hpp"

namespace connotation::pg {
namespace {

// `detail` is a sentence.
[[noreturn]] void throw_function_mismatch(Oid function_oid, const std::string& detail) {
  throw Error(ErrorCode::wrong_state,
              "function " +
                  from_server_encoding(call([&] { return format_procedure(function_oid); })) +
                  R"( does not match the library of extension "connotation")",
              "Run ALTER EXTENSION connotation UPDATE.", detail);
}

// A value of unknown type is safe only where it will not be dereferenced.
bool has_column_type(const Value& value, const FormData_pg_attribute& column) {
  return value.isnull || (OidIsValid(value.type) ? value.type == column.atttypid : column.attbyval);
}

}  // namespace

void FunctionArgs::throw_missing_argument(int index) const {
  throw_function_mismatch(function_oid(), "It has no argument " + std::to_string(index + 1) +
                                              ", which the library reads.");
}

Datum invoke(FunctionCallInfo info, Value (*body)(const FunctionArgs&)) {
  return enter([&] {
    if (!ActiveSnapshotSet()) [[unlikely]] {
      throw Error(ErrorCode::wrong_state, "cannot use a model outside a statement");
    }
    const Value result = body(FunctionArgs(info));
    info->isnull = result.isnull;
    return result.value;
  });
}

Datum invoke(FunctionCallInfo info, void (*body)(const EventTriggerData&)) {
  return enter([&] {
    if (!CALLED_AS_EVENT_TRIGGER(info)) {
      throw Error(ErrorCode::unsupported, "this function can only be called as an event trigger");
    }
    body(*reinterpret_cast<const EventTriggerData*>(info->context));
    return return_void().value;
  });
}

void throw_null_argument(std::string_view name) {
  throw Error(ErrorCode::null_argument, "argument \"" + std::string(name) + "\" must not be null");
}

void check_result_columns(Oid function_oid, TupleDesc descriptor,
                          std::initializer_list<Value> row) {
  if (descriptor->natts != std::ssize(row)) {
    throw_function_mismatch(function_oid, "It has " + std::to_string(descriptor->natts) +
                                              " result columns, but the library returns " +
                                              std::to_string(row.size()) + ".");
  }
  for (int i = 0; i < descriptor->natts; ++i) {
    if (!has_column_type(row.begin()[i], *TupleDescAttr(descriptor, i))) {
      throw_function_mismatch(function_oid, "Result column " + std::to_string(i + 1) +
                                                " has another type than the library returns.");
    }
  }
}

ResultSet::ResultSet(const FunctionArgs& args)
    : function_oid_(args.function_oid()),
      result_info_(reinterpret_cast<ReturnSetInfo*>(args.info()->resultinfo)) {
#if PG_VERSION_NUM >= 150001
  call([&] { InitMaterializedSRF(args.info(), MAT_SRF_USE_EXPECTED_DESC); });
#else
  call([&] { SetSingleFuncCall(args.info(), SRF_SINGLE_USE_EXPECTED); });
#endif
}

void ResultSet::add(std::initializer_list<Value> row) {
  TupleDesc const descriptor = result_info_->setDesc;
  check_result_columns(function_oid_, descriptor, row);
  DatumArrays columns(row);
  call([&] {
    CHECK_FOR_INTERRUPTS();
    tuplestore_putvalues(result_info_->setResult, descriptor, columns.values.data(),
                         columns.nulls.data());
  });
  row_context_.reset();
}

}  // namespace connotation::pg
