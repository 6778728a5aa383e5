// Scoped overrides of configuration parameters.
#pragma once

#include "extension/pg/error_boundary.hpp"

namespace connotation::pg {

// The value lasts until the enclosing GUC nest level ends.
void override_setting(const char* name, const char* value);

// Sets extra_float_digits and bytea_output to their defaults for a scope. Casts to text depend on
// both parameters, although they are marked immutable.
class OutputGucScope {
 public:
  OutputGucScope();
  OutputGucScope(const OutputGucScope&) = delete;
  OutputGucScope& operator=(const OutputGucScope&) = delete;
  ~OutputGucScope() noexcept(false);

  // Whether the current values already produce the default output.
  static bool has_default_output();

 private:
  int guc_nest_level_ = 0;  // 0 if no parameter was overridden
};

}  // namespace connotation::pg
