// Interns the distinct sparse rows of a model and identifies them by RowId.
//
// Most features are rare and share one of a few rows. A method can therefore compute its weights
// once per row, and those weights stay in the CPU cache.
#pragma once

#include <tsl/robin_set.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/common/assert.hpp"
#include "core/common/huge_page_allocator.hpp"
#include "core/format/sparse_row.hpp"

namespace connotation {

using RowId = std::uint32_t;

// Both denote an empty row. kNoRow means that the feature is not in the FeatureTable; kEmptyRow
// means that the model is known to have no counts for it.
inline constexpr RowId kNoRow = 0;
inline constexpr RowId kEmptyRow = 1;

class RowPool {
 public:
  // Row i is bytes[offsets[i], offsets[i + 1]).
  struct View {
    std::span<const std::size_t> offsets;
    const char* bytes = nullptr;

    [[nodiscard]] SparseRow get(RowId id) const {
      CONNOTATION_ASSERT(id + std::size_t{1} < offsets.size());
      return {bytes + offsets[id], offsets[id + 1] - offsets[id]};
    }
  };

  RowPool() { index_.max_load_factor(0.8F); }

  // Creates a read-only pool, which `rows` must outlive.
  explicit RowPool(View rows) : borrowed_(rows) {}

  // Returns a pool with the same ids as `rows`, which must have no temporary row.
  static RowPool copy(View rows);

  // Valid until the pool is modified.
  [[nodiscard]] View view() const {
    return borrowed_.offsets.empty() ? View{offsets_, bytes_.data()} : borrowed_;
  }

  // Returns the id of `row`, adding it if it is new. Releases all temporary rows and invalidates
  // the results of get().
  RowId intern(SparseRow row);

  // Returns the id of an equal interned row, or else a temporary id that is reused after
  // release_temporary_rows(). Invalidates the results of get().
  RowId add_temporary(SparseRow row);
  void release_temporary_rows();
  [[nodiscard]] bool has_temporary_rows() const { return temporary_count_ > 0; }
  [[nodiscard]] bool is_temporary(RowId id) const { return id >= size() - temporary_count_; }

  [[nodiscard]] SparseRow get(RowId id) const { return view().get(id); }

  // An exclusive upper bound on all RowIds.
  [[nodiscard]] std::size_t size() const { return view().offsets.size() - 1; }

  [[nodiscard]] std::size_t get_memory_bytes() const {
    return get_allocated_bytes(bytes_) + get_allocated_bytes(offsets_) +
           index_.bucket_count() * kBucketBytes;
  }

 private:
  // The stored hash avoids comparing the bytes of colliding rows, and recomputing hashes on growth.
  struct IndexEntry {
    std::uint32_t hash;
    RowId id;
  };

  // Looks up a row by its contents.
  struct IndexKey {
    IndexKey(SparseRow row, const RowPool& pool);

    std::uint32_t hash;
    SparseRow row;
    const RowPool& pool;
  };

  struct IndexHash {
    std::size_t operator()(const auto& entry_or_key) const { return entry_or_key.hash; }
  };

  struct IndexEqual {
    using is_transparent = void;
    bool operator()(const IndexEntry& a, const IndexEntry& b) const { return a.id == b.id; }
    bool operator()(const IndexEntry& entry, const IndexKey& key) const {
      return entry.hash == key.hash && key.pool.get(entry.id) == key.row;
    }
  };

  // An entry, and robin_set's probe distance.
  static constexpr std::size_t kBucketBytes = sizeof(IndexEntry) + sizeof(std::uint32_t);

  RowId append(SparseRow row);

  View borrowed_;  // empty unless the pool is read-only
  HugePageVector<char> bytes_;
  HugePageVector<std::size_t> offsets_{0, 0, 0};
  tsl::robin_set<IndexEntry, IndexHash, IndexEqual, HugePageAllocator<IndexEntry>> index_;
  std::size_t temporary_count_ = 0;
};

}  // namespace connotation
