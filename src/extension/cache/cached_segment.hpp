// One segment of a cached model, read from its pages. While no table holds its counts, two optional
// indexes speed up key lookups:
//
//   page directory  the TID of each page, which saves an index descent
//   Bloom filter    saves the page read for most keys that are not in the segment
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>

#include "core/common/bloom_filter.hpp"
#include "extension/storage/page_directory.hpp"
#include "extension/storage/segment_table.hpp"

namespace connotation::cache {

// Pages are read under the active snapshot, which must see the segment.
class CachedSegment {
 public:
  explicit CachedSegment(storage::SegmentHeader header) : header_(std::move(header)) {}

  [[nodiscard]] const storage::SegmentHeader& header() const { return header_; }

  [[nodiscard]] EntryStreamPtr entries() const;

  // Adds the row of keys[i] to sums[i]. `keys` must be ascending.
  void accumulate_rows(std::span<const std::uint64_t> keys, std::span<std::string> sums);

  // Builds each index that is missing, if enough keys have been looked up to justify it, and
  // subtracts its size from `available_bytes`, which it must not exceed.
  void build_indexes(std::size_t& available_bytes);

  void drop_indexes();

  [[nodiscard]] std::size_t get_memory_bytes() const;

 private:
  storage::SegmentHeader header_;
  storage::PageDirectory directory_;
  std::optional<BloomFilter> filter_;
  std::size_t lookup_count_ = 0;
};

}  // namespace connotation::cache
