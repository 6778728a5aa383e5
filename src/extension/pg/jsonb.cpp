#include "extension/pg/jsonb.hpp"

#include "core/common/message_format.hpp"

extern "C" {
#include "utils/json.h"
#include "utils/jsonb.h"
}

namespace connotation::pg {
namespace {

std::optional<std::string> format_json_scalar(const JsonbValue& scalar) {
  if (scalar.type == jbvNull) {
    return std::nullopt;
  }
  if (scalar.type == jbvBool) {
    return scalar.val.boolean ? "true" : "false";
  }
  return from_server_encoding(call([&] {
    return scalar.type == jbvString
               ? pnstrdup(scalar.val.string.val, scalar.val.string.len)
               : OidOutputFunctionCall(F_NUMERIC_OUT, NumericGetDatum(scalar.val.numeric));
  }));
}

}  // namespace

std::optional<std::vector<JsonMember>> get_json_members(Datum jsonb) {
  JsonbIterator* iterator = call([&] { return JsonbIteratorInit(&DatumGetJsonbP(jsonb)->root); });
  JsonbValue value{};
  const auto read_token = [&] {
    return call([&] { return JsonbIteratorNext(&iterator, &value, true); });
  };
  if (read_token() != WJB_BEGIN_OBJECT) {
    return std::nullopt;
  }
  std::vector<JsonMember> members;
  while (read_token() == WJB_KEY) {
    std::string key = format_json_scalar(value).value_or("");
    if (read_token() != WJB_VALUE || !IsAJsonbScalar(&value)) {
      return std::nullopt;
    }
    members.push_back({std::move(key), format_json_scalar(value)});
  }
  return members;
}

Value make_json_object(std::span<const std::pair<std::string_view, double>> members) {
  StringInfo const text = call([] { return makeStringInfo(); });
  for (const auto& [key, number] : members) {
    const char* const key_text = to_server_encoding(key);
    const std::string number_text = format_double(number);
    call([&] {
      appendStringInfoString(text, text->len > 0 ? "," : "");
      escape_json(text, key_text);
      appendStringInfo(text, ":%s", number_text.c_str());
    });
  }
  return Value::from_datum(call([&] {
                             return OidInputFunctionCall(F_JSONB_IN, psprintf("{%s}", text->data),
                                                         JSONBOID, -1);
                           }),
                           JSONBOID);
}

}  // namespace connotation::pg
