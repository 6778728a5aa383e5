// The backend-local cache of models, limited by connotation.cache_size. Their large tables are
// usually in the shared cache (shared_table.hpp), which leaves headers and computed weights here.
//
// There are no invalidation messages. Each entry stores the fingerprint of the snapshot that it was
// last refreshed under, and a lookup refreshes the entry if the active snapshot differs.
//
// The models of one statement divide the budget equally, and may also use what the others leave.
// When it is exceeded, the least recently used models are shrunk to their headers, which are
// evicted last. A lookup takes amortized constant time.
//
// A statement can alternate between its own snapshot and those of a volatile function that trains.
// One entry would then undo and redo all the training for every row, so the earlier snapshot gets a
// second entry.
//
// A model is moved out of its entry while it is modified. An exception therefore destroys it, and
// the next lookup rebuilds it instead of finding it half updated.
#pragma once

#include <cstddef>
#include <string_view>

#include "extension/cache/cached_model.hpp"

namespace connotation::cache {

// Returns the model as the active snapshot sees it. Call it for every row: it is cheap, and the
// result is valid only until the next lookup or until any SQL runs.
CachedModel& get_cached_model(std::string_view model_name);

// Like get_cached_model, for classification. Warns once per statement if fewer than two labels are
// trained.
Classifier& get_classifier(std::string_view model_name);

struct CacheUsage {
  std::size_t shared_bytes = 0;
  std::size_t private_bytes = 0;
};

// These two do not load the model.
CacheUsage get_cache_usage(std::string_view model_name);

// Whether one table, shared or private, has the sum of all segments that the active snapshot sees.
bool is_model_loaded(std::string_view model_name);

// Frees this backend's copy of a model that is being deleted, and the shared tables that no other
// transaction is using. After a rollback the model is loaded again.
void evict_model(std::string_view model_name);

// Call once, when the module is loaded.
void register_cache_callback();

// Defines the connotation.cache_size and connotation.shared_cache_size parameters.
void define_cache_size_gucs();

}  // namespace connotation::cache
