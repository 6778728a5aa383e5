#include "extension/pg/datum.hpp"

#include "extension/pg/encoding.hpp"

namespace connotation::pg {

std::string_view get_bytes(Datum bytea) {
  auto* value = reinterpret_cast<varlena*>(DatumGetPointer(bytea));
  if (VARATT_IS_COMPRESSED(value) || VARATT_IS_EXTERNAL(value)) {
    value = call([&] { return pg_detoast_datum_packed(value); });
  }
  return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

std::string_view get_text(Datum text) {
  const std::string_view bytes = get_bytes(text);
  return GetDatabaseEncoding() == PG_UTF8 ? bytes : call([&] { return to_utf8(bytes); });
}

std::vector<std::string> get_text_array(Datum array) {
  Datum* elements = nullptr;
  bool* nulls = nullptr;
  int element_count = 0;
  call([&] {
    deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &elements,
                      &nulls, &element_count);
  });
  std::vector<std::string> texts;
  for (int i = 0; i < element_count; ++i) {
    if (!nulls[i]) {
      texts.emplace_back(get_text(elements[i]));
    }
  }
  return texts;
}

std::string from_server_encoding(const char* text) {
  return std::string(call([&] { return to_utf8(text); }));
}

const char* to_server_encoding(std::string_view text) {
  return call([&] { return from_utf8_escaped(text); });
}

Value::Value(std::string_view text)
    : Value(from_bytes(GetDatabaseEncoding() == PG_UTF8 ? text : to_server_encoding(text))) {
  type = TEXTOID;
}

Value::Value(const std::vector<std::string>& texts)
    : Value(make_text_array(texts.size(),
                            [&](std::size_t i) { return std::string_view(texts[i]); })) {}

Value Value::from_bytes(std::string_view bytes) {
  auto* value = static_cast<varlena*>(call([&] { return palloc(VARHDRSZ + bytes.size()); }));
  SET_VARSIZE(value, VARHDRSZ + bytes.size());
  bytes.copy(VARDATA(value), bytes.size());
  return from_datum(PointerGetDatum(value), BYTEAOID);
}

DatumArrays::DatumArrays(std::initializer_list<Value> row) {
  CONNOTATION_ASSERT(row.size() <= kMaxColumnCount);
  std::size_t i = 0;
  for (const Value& column : row) {
    values.at(i) = column.value;
    nulls.at(i++) = column.isnull;
  }
}

ByteaBuilder::ByteaBuilder() {
  call([&] { initStringInfo(&buffer_); });
  buffer_.len = VARHDRSZ;
  SET_VARSIZE(buffer_.data, buffer_.len);
}

void ByteaBuilder::operator()(std::string_view chunk) {
  call([&] { appendBinaryStringInfo(&buffer_, chunk.data(), static_cast<int>(chunk.size())); });
  SET_VARSIZE(buffer_.data, buffer_.len);
}

}  // namespace connotation::pg
