#include "extension/pg/tuplestore.hpp"

namespace connotation::pg {

BytesTuplestore::BytesTuplestore() {
  call([&] {
    tuple_descriptor_ = CreateTemplateTupleDesc(2);
    TupleDescInitEntry(tuple_descriptor_, 1, "number", INT4OID, -1, 0);
    TupleDescInitEntry(tuple_descriptor_, 2, "bytes", BYTEAOID, -1, 0);
#if PG_VERSION_NUM >= 190000
    TupleDescFinalize(tuple_descriptor_);
#endif
    tuplestore_ = tuplestore_begin_heap(false, false, work_mem);
  });
}

BytesTuplestore::~BytesTuplestore() noexcept(false) {
  const ScopeSuccess release([&] { tuplestore_end(tuplestore_); });
}

void BytesTuplestore::add(std::string_view bytes, std::uint32_t number) {
  DatumArrays row({static_cast<std::int32_t>(number), Value::from_bytes(bytes)});
  call([&] {
    tuplestore_putvalues(tuplestore_, tuple_descriptor_, row.values.data(), row.nulls.data());
  });
}

void BytesTuplestore::read(
    const std::function<void(std::string_view, std::uint32_t)>& visit) const {
  TupleTableSlot* const slot = call([&] {
    tuplestore_rescan(tuplestore_);
    return MakeSingleTupleTableSlot(tuple_descriptor_, &TTSOpsMinimalTuple);
  });
  const ScopeSuccess release([&] { ExecDropSingleTupleTableSlot(slot); });
  const auto fetch_next_row = [&] {
    CHECK_FOR_INTERRUPTS();
    const bool found = tuplestore_gettupleslot(tuplestore_, true, false, slot);
    if (found) {
      slot_getallattrs(slot);
    }
    return found;
  };
  while (call(fetch_next_row)) {
    visit(get_bytes(slot->tts_values[1]), DatumGetUInt32(slot->tts_values[0]));
  }
}

}  // namespace connotation::pg
