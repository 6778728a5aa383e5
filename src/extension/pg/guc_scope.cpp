#include "extension/pg/guc_scope.hpp"

namespace connotation::pg {

void override_setting(const char* name, const char* value) {
  call([&] {
    set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
  });
}

OutputGucScope::OutputGucScope() {
  if (!has_default_output()) {
    guc_nest_level_ = NewGUCNestLevel();
    override_setting("extra_float_digits", "1");
    override_setting("bytea_output", "hex");
  }
}

OutputGucScope::~OutputGucScope() noexcept(false) {
  if (guc_nest_level_ > 0) {
    const ScopeSuccess restore([&] { AtEOXact_GUC(true, guc_nest_level_); });
  }
}

bool OutputGucScope::has_default_output() {
  return extra_float_digits > 0 && bytea_output == BYTEA_OUTPUT_HEX;
}

}  // namespace connotation::pg
