// An in-memory hash table from feature key to RowId, probed for every feature during
// classification.
//
// It uses bucketized open addressing: each bucket is one cache line, and full buckets overflow
// linearly. As in Folly's F14 and Boost's flat map, overflow bits let most unsuccessful probes stop
// at the home bucket. On overflow the rarest feature is moved, so frequent features stay in their
// home buckets.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "core/common/huge_page_allocator.hpp"
#include "core/common/pod_buffer.hpp"
#include "core/common/prefetch.hpp"
#include "core/features/feature.hpp"
#include "core/format/entry_stream.hpp"
#include "core/model/row_pool.hpp"

namespace connotation {

// A table is either complete or partial; lookups give the same results in both. A complete table
// holds every feature of its model and grows as needed. A partial table is a fixed-capacity
// read-through cache over a RowLoader. It also caches absent features (negative entries, with
// kEmptyRow), and evicts the rarest features first.
//
// A complete table can be written as an image: one block without pointers, which other processes
// can use in place.
class FeatureTable {
  static constexpr std::size_t kSlotsPerBucket = 5;
  static constexpr std::size_t kKeysPerBucket = 3;  // maximum average load

  // Slots [0, used) are occupied.
  struct alignas(64) Bucket {
    std::array<std::uint64_t, kSlotsPerBucket> keys;
    std::array<RowId, kSlotsPerBucket> rows;  // kNoRow in an empty slot
    std::uint16_t used;
    std::uint16_t overflow_bits;  // bit (key % 16) is set for each key that overflowed

    static constexpr unsigned kOverflowBits = 16;
    [[nodiscard]] unsigned has_overflowed(std::uint64_t key) const {
      return (overflow_bits >> key % kOverflowBits) & 1U;
    }
  };
  static_assert(sizeof(Bucket) == 64, "a bucket must be one cache line");

 public:
  static constexpr std::size_t kImageAlignment = alignof(Bucket);

  // The contents of a complete table or of an image, which must outlive the view unmodified.
  struct View {
    std::span<const Bucket> buckets;
    RowPool::View rows;
    std::size_t size = 0;

    // `image` must have been written by write_image(), in this or another process.
    static View from_image(const char* image);

    [[nodiscard]] std::size_t get_image_bytes() const;
    void write_image(char* image) const;  // aligned to kImageAlignment

    // Adds the row of keys[i] to sums[i].
    void accumulate_rows(std::span<const std::uint64_t> keys, std::span<std::string> sums) const;
  };

  // Stores the row of each key in the second span. The keys are ascending and the rows start empty.
  // It may call reserve() and set_max_rows().
  using RowLoader = std::function<void(std::span<const std::uint64_t>, std::span<std::string>)>;

  // Without a `loader`, the table is complete and empty.
  explicit FeatureTable(RowLoader loader = {}, std::size_t expected_features = 0);

  // Creates a complete, read-only table that borrows `contents`.
  explicit FeatureTable(const View& contents)
      : borrowed_buckets_(contents.buckets), size_(contents.size), rows_(contents.rows) {}

  // Returns a complete table that owns a copy of `contents`.
  static FeatureTable copy(const View& contents);

  [[nodiscard]] View view() const;

  // Returns one RowId per feature. The result points into `buffer`. Temporary rows from the
  // previous call are released.
  std::span<const RowId> find_rows(std::span<const Feature> features, PodBuffer<RowId>& buffer);

  // A view that tight loops can keep in registers. It is valid until the table is modified.
  class ProbeView;
  [[nodiscard]] ProbeView index() const;

  [[nodiscard]] const RowPool& rows() const { return rows_; }

  // Applies a model update: adds sign * delta to the row of `key`. A partial table ignores keys
  // that it does not hold.
  void add(std::uint64_t key, SparseRow delta, int sign = 1);
  void add(EntryStream& entries, int sign = 1);

  [[nodiscard]] bool is_complete() const { return !loader_; }
  [[nodiscard]] bool is_read_only() const { return !borrowed_buckets_.empty(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t get_memory_bytes() const {
    return get_allocated_bytes(buckets_) + rows_.get_memory_bytes();
  }

  // Returns the bytes of the buckets for `feature_count` features, excluding the RowPool.
  static std::size_t estimate_memory(std::size_t feature_count);
  static std::size_t estimate_capacity(std::size_t memory) {
    return memory / sizeof(Bucket) * kKeysPerBucket;
  }

  // The number of features at the maximum load factor.
  [[nodiscard]] std::size_t capacity() const { return buckets_.size() * kKeysPerBucket; }

  // Returns this table without the rows that updates have left unreferenced. RowIds change.
  [[nodiscard]] FeatureTable compact() &&;

  // Rehashes for `feature_count` features, which must exceed size().
  void reserve(std::size_t feature_count);

  // Once the pool has `max_rows` rows, a loaded feature that needs a new row gets a temporary one
  // and is not cached.
  void set_max_rows(std::size_t max_rows) { max_rows_ = max_rows; }

 private:
  [[nodiscard]] std::size_t get_next_bucket(std::size_t bucket_index) const {
    return bucket_index + 1 == buckets_.size() ? 0 : bucket_index + 1;
  }
  RowId* find_slot(std::uint64_t key);
  void insert(std::uint64_t key, RowId row);
  // Returns the number of full buckets probed.
  std::size_t insert_with_probing(std::uint64_t key, RowId row);
  [[nodiscard]] std::size_t find_rarest_slot(const Bucket& bucket) const;
  void insert_with_eviction(std::uint64_t key, RowId row);
  void load_missing_rows(std::span<const Feature> features, std::span<RowId> rows);

  RowLoader loader_;
  HugePageVector<Bucket> buckets_;
  std::span<const Bucket> borrowed_buckets_;  // replaces buckets_ in a read-only table
  std::size_t size_ = 0;
  RowPool rows_;
  std::size_t max_rows_ = std::numeric_limits<std::size_t>::max();
  std::string scratch_;
};

class FeatureTable::ProbeView {
 public:
  explicit ProbeView(std::span<const Bucket> buckets) : buckets_(buckets) {}

  // Prefetches the home bucket of `key` for a later probe().
  void prefetch(std::uint64_t key) const { prefetch_line(&get_home_bucket(key)); }

  // Returns the row of `key`, or kNoRow if the table does not hold it. Hits are unpredictable, so
  // the only branch is for the rare overflow.
  [[nodiscard, gnu::always_inline]] RowId probe(std::uint64_t key) const {
    for (const Bucket* bucket = &get_home_bucket(key);;) {
      RowId row = kNoRow;
      // In reverse, so that an occupied slot with key 0 overrides the empty slots, whose keys are
      // also 0.
      for (std::size_t i = kSlotsPerBucket; i-- > 0;) {
        row = select_branchless(bucket->keys[i] == key, bucket->rows[i], row);
      }
      // True for a hit, or for a miss whose overflow bit is clear.
      static_assert(kNoRow == 0);
      if (row >= bucket->has_overflowed(key)) [[likely]] {
        return row;
      }
      bucket = bucket == &buckets_.back() ? buckets_.data() : bucket + 1;
    }
  }

 private:
  // The empty asm forces `a` to be loaded unconditionally, so the compiler emits a conditional
  // move.
  static RowId select_branchless(bool condition, RowId a, RowId b) {
    asm("" : "+r"(a));
    return __builtin_expect_with_probability(condition, 1, 0.5) ? a : b;
  }

  [[nodiscard]] const Bucket& get_home_bucket(std::uint64_t key) const {
    return buckets_[map_hash_to_range(key, buckets_.size())];
  }

  std::span<const Bucket> buckets_;
};

inline FeatureTable::ProbeView FeatureTable::index() const {
  return ProbeView(is_read_only() ? borrowed_buckets_ : std::span(buckets_));
}

}  // namespace connotation
