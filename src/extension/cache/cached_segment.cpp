#include "extension/cache/cached_segment.hpp"

#include <utility>
#include <vector>

#include "extension/storage/page_table.hpp"

namespace connotation::cache {
namespace {

// A page directory saves, per lookup, about the cost of building it for this many bytes of pages.
constexpr std::size_t kDirectoryBytesPerLookup = 16 * kPageBytes;

// The same for a Bloom filter. A segment that fits in a table has one long before that.
constexpr std::size_t kFilterEntriesPerLookup = 16;

// A smaller segment has too few pages for either index to help.
constexpr std::size_t kMinIndexedBytes = 32 * kPageBytes;

}  // namespace

EntryStreamPtr CachedSegment::entries() const {
  return storage::read_segment(header_, GetActiveSnapshot());
}

void CachedSegment::accumulate_rows(std::span<const std::uint64_t> keys,
                                    std::span<std::string> sums) {
  lookup_count_ += keys.size();
  if (!filter_) {
    directory_.search(header_, keys, [&](std::size_t i, const FeatureEntry& entry) {
      accumulate_row(sums[i], entry.row);
    });
    return;
  }
  // Branch-free filtering: a rejected key is overwritten by the next one.
  std::vector<std::uint64_t> candidate_keys(keys.size());
  std::vector<std::size_t> key_indexes(keys.size());
  std::size_t candidate_count = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    candidate_keys[candidate_count] = keys[i];
    key_indexes[candidate_count] = i;
    candidate_count += filter_->may_contain(keys[i]) ? 1 : 0;
  }
  directory_.search(header_, std::span(candidate_keys).first(candidate_count),
                    [&](std::size_t i, const FeatureEntry& entry) {
                      accumulate_row(sums[key_indexes[i]], entry.row);
                    });
}

void CachedSegment::build_indexes(std::size_t& available_bytes) {
  const RunSize& size = header_.size;
  const auto try_reserve = [&](std::size_t bytes) {
    const bool fits = size.bytes >= kMinIndexedBytes && bytes <= available_bytes;
    available_bytes -= fits ? bytes : 0;
    return fits;
  };
  if (directory_.empty() && lookup_count_ > size.bytes / kDirectoryBytesPerLookup &&
      try_reserve(storage::PageDirectory::estimate_memory(size))) {
    directory_ = storage::PageDirectory(header_.id);
  }
  if (!filter_ && lookup_count_ > size.entries / kFilterEntriesPerLookup &&
      try_reserve(BloomFilter::estimate_memory(size.entries))) {
    BloomFilter filter(size.entries);
    for (const EntryStreamPtr stream = entries(); const FeatureEntry* entry = stream->next();) {
      filter.add(entry->key);
    }
    filter_ = std::move(filter);
  }
}

void CachedSegment::drop_indexes() {
  directory_ = {};
  filter_.reset();
  lookup_count_ = 0;
}

std::size_t CachedSegment::get_memory_bytes() const {
  return sizeof *this + get_allocated_bytes(header_.totals.labels) +
         get_allocated_bytes(header_.totals.fit_parameters) + directory_.get_memory_bytes() +
         (filter_ ? filter_->get_memory_bytes() : 0);
}

}  // namespace connotation::cache
