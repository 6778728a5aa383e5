// Conversion between datums and C++ values. C++ strings are UTF-8. A returned view or datum either
// points into its source datum or is allocated in the current memory context.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "extension/pg/error_boundary.hpp"

namespace connotation::pg {

// Both detoast their argument if necessary.
std::string_view get_bytes(Datum bytea);
std::string_view get_text(Datum text);

// Returns the non-null elements of a text[].
std::vector<std::string> get_text_array(Datum array);

// Convert C strings, such as object names, between the server encoding and UTF-8.
std::string from_server_encoding(const char* text);
const char* to_server_encoding(std::string_view text);

// A nullable datum, implicitly constructible from each C++ type that the extension passes to SQL.
struct Value {
  Datum value = 0;
  bool isnull = true;
  Oid type = InvalidOid;  // InvalidOid if it is unknown

  Value(std::nullopt_t /*null*/ = std::nullopt) {}
  Value(bool value) : Value(from_datum(BoolGetDatum(value), BOOLOID)) {}
  Value(std::int16_t value) : Value(from_datum(Int16GetDatum(value), INT2OID)) {}
  Value(std::int32_t value) : Value(from_datum(Int32GetDatum(value), INT4OID)) {}
  Value(std::int64_t value) : Value(from_datum(Int64GetDatum(value), INT8OID)) {}
  Value(double value) : Value(from_datum(Float8GetDatum(value), FLOAT8OID)) {}
  Value(std::string_view text);
  Value(const std::string& text) : Value(std::string_view(text)) {}
  Value(const char* text) : Value(std::string_view(text)) {}
  Value(const std::vector<std::string>& texts);

  template <typename T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}

  static Value from_datum(Datum datum, Oid type = InvalidOid) {
    Value result;
    result.value = datum;
    result.isnull = false;
    result.type = type;
    return result;
  }
  static Value from_bytes(std::string_view bytes);

  // Returns a text[] of `element_count` elements, where element i is `get_element(i)`.
  template <typename GetElement>
  static Value make_text_array(std::size_t element_count, GetElement&& get_element) {
    ArrayBuildState* state =
        call([] { return initArrayResult(TEXTOID, CurrentMemoryContext, false); });
    for (std::size_t i = 0; i < element_count; ++i) {
      const Datum text = Value(get_element(i)).value;
      call([&] {
        CHECK_FOR_INTERRUPTS();
        accumArrayResult(state, text, false, TEXTOID, CurrentMemoryContext);
        pfree(DatumGetPointer(text));
      });
    }
    return from_datum(call([&] { return makeArrayResult(state, CurrentMemoryContext); }),
                      TEXTARRAYOID);
  }
};

// A row as the parallel values[] and nulls[] arrays that PostgreSQL's tuple functions take.
struct DatumArrays {
  static constexpr std::size_t kMaxColumnCount = 16;

  explicit DatumArrays(std::initializer_list<Value> row);

  std::array<Datum, kMaxColumnCount> values{};
  std::array<bool, kMaxColumnCount> nulls{};
};

// Builds a bytea by appending chunks. A large buffer grows by realloc, without being copied.
class ByteaBuilder {
 public:
  ByteaBuilder();

  void operator()(std::string_view chunk);
  [[nodiscard]] Value value() const {
    return Value::from_datum(PointerGetDatum(buffer_.data), BYTEAOID);
  }

 private:
  StringInfoData buffer_{};
};

}  // namespace connotation::pg
