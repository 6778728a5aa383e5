// The C symbols that connotation--0.1.0.sql binds. That script is frozen and still runs first in
// every installation, and PostgreSQL resolves each symbol when it creates the function.
//
// The update binds the functions to symbols that end in _0_2. So this library never runs against
// the 0.1.0 catalog, and a connection that still has the 0.1.0 library loaded, which checks no
// access, never runs against the updated one.
#include "extension/pg/fmgr.hpp"

namespace connotation::api {
namespace {

// The 0.1.0 script ends with a call of connotation_grant, which the update supersedes.
Datum reject_call() {
  if (!creating_extension) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("extension \"connotation\" is at version 0.1.0, but its library is newer"),
            errhint("Run ALTER EXTENSION connotation UPDATE in this database."));
  }
  return 0;
}

}  // namespace

#define REPLACED_FUNCTION(name) \
  EXPORTED_FUNCTION(name) {     \
    fcinfo->isnull = true;      \
    return reject_call();       \
  }

REPLACED_FUNCTION(connotation_alter)
REPLACED_FUNCTION(connotation_auto_label)
REPLACED_FUNCTION(connotation_auto_train)
REPLACED_FUNCTION(connotation_classify)
REPLACED_FUNCTION(connotation_compact)
REPLACED_FUNCTION(connotation_confusion)
REPLACED_FUNCTION(connotation_create)
REPLACED_FUNCTION(connotation_cross_validate)
REPLACED_FUNCTION(connotation_detach)
REPLACED_FUNCTION(connotation_drop)
REPLACED_FUNCTION(connotation_evaluate)
REPLACED_FUNCTION(connotation_explain)
REPLACED_FUNCTION(connotation_export)
REPLACED_FUNCTION(connotation_fit)
REPLACED_FUNCTION(connotation_grant)
REPLACED_FUNCTION(connotation_import)
REPLACED_FUNCTION(connotation_label_row)
REPLACED_FUNCTION(connotation_learn_row)
REPLACED_FUNCTION(connotation_load_starter)
REPLACED_FUNCTION(connotation_lookup)
REPLACED_FUNCTION(connotation_model_counts)
REPLACED_FUNCTION(connotation_model_labels)
REPLACED_FUNCTION(connotation_model_names)
REPLACED_FUNCTION(connotation_model_summary)
REPLACED_FUNCTION(connotation_predict)
REPLACED_FUNCTION(connotation_probability)
REPLACED_FUNCTION(connotation_prune)
REPLACED_FUNCTION(connotation_report)
REPLACED_FUNCTION(connotation_reset)
REPLACED_FUNCTION(connotation_revoke)
REPLACED_FUNCTION(connotation_tally_combine)
REPLACED_FUNCTION(connotation_tally_deserialize)
REPLACED_FUNCTION(connotation_tally_serialize)
REPLACED_FUNCTION(connotation_tally_step)
REPLACED_FUNCTION(connotation_thresholds)
REPLACED_FUNCTION(connotation_tokens)
REPLACED_FUNCTION(connotation_top_tokens)
REPLACED_FUNCTION(connotation_train)
REPLACED_FUNCTION(connotation_train_from)
REPLACED_FUNCTION(connotation_trigger_list)
REPLACED_FUNCTION(connotation_untrain)

// A planner support function and two event triggers, which must not fail before the update has run.
EXPORTED_FUNCTION(connotation_mention_access) {
  static_cast<void>(fcinfo);
  PG_RETURN_POINTER(nullptr);
}
EXPORTED_FUNCTION(connotation_adopt_grants) { PG_RETURN_NULL(); }
EXPORTED_FUNCTION(connotation_check_ddl) { PG_RETURN_NULL(); }

}  // namespace connotation::api
