// The server-wide cache of feature tables, limited by connotation.shared_cache_size.
//
// A table is the image of a FeatureTable that holds the sum of some segments. Its key is the
// database, the model's name and the segments' content id. A backend asks only for the segments
// that its own snapshot sees, of a model that it may open, and their counts never change. So the
// cache needs no invalidation and no access check. It holds keys and counts, but no text.
//
// A table cannot be evicted while it is pinned. Pins end with the transaction, so an idle
// connection holds none. The backend that builds a table claims its empty slot, which also pins
// it. An error or the backend's exit ends the claim, and then another backend can build the table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/model/feature_table.hpp"
#include "extension/storage/content_id.hpp"

namespace connotation::cache {

// Identifies a model of the current database.
struct ModelKey {
  explicit ModelKey(std::string_view model_name) : hash(hash_bytes(model_name)) {}

  std::uint64_t hash;
};

// A backend's handle on one table, which need not exist.
class SharedTable {
 public:
  SharedTable(ModelKey model, storage::ContentId content) : model_(model), content_(content) {}
  SharedTable(const SharedTable&) = delete;
  SharedTable& operator=(const SharedTable&) = delete;
  ~SharedTable() { unpin(); }

  // Pins the table and sets view(). Returns false if it is not stored.
  bool attach();

  // Pins an attached table in a later transaction. Returns false if it has been evicted.
  bool pin();

  // Valid while the table is pinned.
  [[nodiscard]] const FeatureTable::View& view() const { return view_; }

  struct Demand {
    std::int64_t cost = 0;  // of all backends, since the table was last claimed
    bool is_stored = false;
  };

  // Records the `cost` that this backend has paid for the lack of the table.
  Demand add_cost(std::int64_t cost);

  // While another backend builds the table, page lookups must leave it a processor. So this waits
  // until fewer backends hold a permit than there are other processors, or until the build has
  // ended or is `timeout_microseconds` old. The permit lasts as long as this handle.
  void acquire_lookup_permit(std::int64_t timeout_microseconds);

  // Makes this backend the builder. Returns false if the table is stored or claimed, or if
  // add_cost() has not been called for it lately.
  bool claim();

  // Stores and attaches a claimed table, evicting others as needed. Returns false if it does not
  // fit.
  bool store(const FeatureTable::View& contents);

  // Must be called at the end of every transaction. Does not throw.
  static void unpin_all();

 private:
  void add_pin(std::uint32_t slot_index);
  void unpin();
  void release_claim();
  bool map_view();

  ModelKey model_;
  storage::ContentId content_;
  std::uint32_t slot_index_ = 0;
  std::uint64_t generation_ = 0;
  bool is_claimed_ = false;
  FeatureTable::View view_;

  // The list of the backend's pinned handles. `link_` is null if this one is not pinned.
  SharedTable* next_ = nullptr;
  SharedTable** link_ = nullptr;
  static inline SharedTable* first_pinned_ = nullptr;
};

// Changes whenever pins end.
std::uint64_t get_pin_epoch();

// Returns the size above which store() is certain or likely to fail; 0 if sharing is off.
std::size_t get_max_shared_table_bytes();

struct StoredTable {
  storage::ContentId content;
  std::size_t bytes;
};

std::vector<StoredTable> list_shared_tables(ModelKey model);

// Evicts the tables of `model` that are not in `current`, unless another snapshot still uses them.
void evict_superseded_tables(ModelKey model, std::span<const storage::ContentId> current);

// Evicts all tables of `model` that are not pinned.
void evict_unpinned_tables(ModelKey model);

// Returns whether this backend may keep a scan's weights after its transaction. Only a few backends
// get that permit, which lasts until they exit. Does not throw.
bool try_acquire_retention_permit();

// The value of connotation.shared_cache_size.
inline int shared_cache_kilobytes = 0;

}  // namespace connotation::cache
