// Point lookups of feature keys in a stored segment.
#pragma once

#include <span>
#include <vector>

#include "core/common/huge_page_allocator.hpp"
#include "core/format/page.hpp"
#include "extension/storage/segment_id.hpp"

namespace connotation::storage {

// The TID of each of a segment's pages, which saves an index descent per lookup.
class PageDirectory {
 public:
  PageDirectory() = default;
  explicit PageDirectory(const SegmentId& id);

  // Calls search_pages under the active snapshot. An empty
  // directory uses the index. So does a stale TID, as after an erasure or VACUUM FULL, which is
  // then corrected.
  void search(const SegmentRef& segment, std::span<const std::uint64_t> keys,
              const MatchCallback& on_match);

  [[nodiscard]] bool empty() const { return locations_.empty(); }
  [[nodiscard]] std::size_t get_memory_bytes() const { return get_allocated_bytes(locations_); }

  static std::size_t estimate_memory(const RunSize& size) {
    return (size.bytes / kPageBytes + 1) * sizeof(PageLocation);
  }

 private:
  struct PageLocation {
    std::uint64_t last_key;
    ItemPointerData tid;
    // May point into an unpinned buffer, so it is never dereferenced.
    const char* prefetch_address = nullptr;
  };

  std::vector<PageLocation*> find_locations(std::span<const std::uint64_t> keys);

  std::vector<PageLocation> locations_;
};

}  // namespace connotation::storage
