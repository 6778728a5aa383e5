#include "extension/storage/corruption.hpp"

#include <string>

#include "core/common/message_format.hpp"

namespace connotation::storage {
namespace {

// Does not call uuid_out, because PostgreSQL must not be called once an Error has been thrown.
std::string format_uuid(const pg_uuid_t& uuid) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (int i = 0; i < UUID_LEN; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) {
      text += '-';
    }
    text += kDigits[uuid.data[i] >> 4];
    text += kDigits[uuid.data[i] & 0xf];
  }
  return text;
}

}  // namespace

Error name_corrupt_object(const Error& error, std::string_view model_name) {
  if (!is_unreadable_model(error)) {
    return error;
  }
  const std::string model = "model " + quote_value(model_name);
  return {error.code,
          error.code == ErrorCode::corrupt_data ? model + " is corrupt"
                                                : "cannot read " + model + ": " + error.what(),
          error.hint, error.detail, error.location};
}

Error name_corrupt_object(const Error& error, const SegmentRef& segment) {
  Error result = name_corrupt_object(error, segment.model_name);
  if (is_unreadable_model(error)) {
    result.detail = "Segment " + format_uuid(segment.id.uuid) + ": " + error.detail;
  }
  return result;
}

}  // namespace connotation::storage
