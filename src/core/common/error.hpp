// The exception type of the whole library. The core throws it without depending on PostgreSQL, and
// pg/error_boundary converts it to an ereport().
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace connotation {

// pg/error_boundary.cpp maps each code to a SQLSTATE.
enum class ErrorCode : std::uint8_t {
  invalid_argument,
  null_argument,
  wrong_type,
  wrong_object,
  limit_exceeded,
  unknown_object,
  unknown_column,
  duplicate_object,
  in_use,
  insufficient_privilege,
  wrong_state,
  unsupported,
  concurrent_change,
  invalid_import,
  corrupt_data,
  internal,
};

// As a default argument, `{}` is the caller's location. Clang 14 lacks std::source_location.
struct SourceLocation {
  SourceLocation(const char* file = __builtin_FILE(), int line = __builtin_LINE(),
                 const char* function = __builtin_FUNCTION())
      : file(file), line(line), function(function) {}

  const char* file;
  int line;
  const char* function;
};

// `message` is a lowercase phrase; `hint` and `detail` are complete sentences. All are UTF-8.
struct Error : std::runtime_error {
  Error(ErrorCode code, const std::string& message, std::string hint = {}, std::string detail = {},
        SourceLocation location = {})
      : std::runtime_error(message),
        code(code),
        hint(std::move(hint)),
        detail(std::move(detail)),
        location(location) {}

  ErrorCode code;
  std::string hint;
  std::string detail;
  SourceLocation location;
};

}  // namespace connotation
