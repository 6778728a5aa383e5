// The library's entry point.
#include "extension/access/check.hpp"
#include "extension/backend/free_memory.hpp"
#include "extension/backend/progress_reporter.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/backend/spill_file.hpp"
#include "extension/backend/training_gucs.hpp"
#include "extension/cache/model_cache.hpp"
#include "extension/operations/fit.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/escalating_lock.hpp"
#include "extension/storage/extension_oids.hpp"
#include "extension/storage/header_row_scan.hpp"
#include "extension/storage/pending_flush.hpp"

extern "C" {

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init();

void _PG_init() {
  using namespace connotation;

  backend::define_training_gucs();
  backend::define_progress_interval_guc();
  operations::define_fit_memory_guc();
  cache::define_cache_size_gucs();
  cache::register_cache_callback();
  pg::install_interrupt_check();
  backend::register_free_memory_callback();  // callbacks run in reverse order
  pg::SnapshotFingerprint::register_callbacks();
  storage::register_oid_invalidation();
  storage::register_checkpoint_invalidation();
  access::register_access_invalidation();
  storage::register_flush_callback();
  backend::register_scoring_state_callback();
  backend::register_spill_cleanup_callback();
  storage::register_lock_count_callback();
}
}
