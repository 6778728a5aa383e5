#include "extension/pg/row_stream.hpp"

namespace connotation::pg {

RowStream::RowStream(const FunctionArgs& args) : info_(args.info()) {
  if (info_->flinfo->fn_extra == nullptr) {
    call([&] {
      FuncCallContext* const context = init_MultiFuncCall(info_);
      MemoryContext const caller_context = MemoryContextSwitchTo(context->multi_call_memory_ctx);
      if (get_call_result_type(info_, nullptr, &context->tuple_desc) != TYPEFUNC_COMPOSITE) {
        elog(ERROR, "return type must be a row type");
      }
      BlessTupleDesc(context->tuple_desc);
      MemoryContextSwitchTo(caller_context);
    });
  }
  context_ = per_MultiFuncCall(info_);
}

Value RowStream::return_row(std::initializer_list<Value> row) {
  check_result_columns(info_->flinfo->fn_oid, context_->tuple_desc, row);
  DatumArrays columns(row);
  reinterpret_cast<ReturnSetInfo*>(info_->resultinfo)->isDone = ExprMultipleResult;
  return Value::from_datum(call([&] {
    return HeapTupleGetDatum(
        heap_form_tuple(context_->tuple_desc, columns.values.data(), columns.nulls.data()));
  }));
}

Value RowStream::return_end() {
  call([&] { end_MultiFuncCall(info_, context_); });
  reinterpret_cast<ReturnSetInfo*>(info_->resultinfo)->isDone = ExprEndResult;
  return {};
}

}  // namespace connotation::pg
