#include "extension/storage/page_directory.hpp"

#include <algorithm>
#include <optional>

#include "core/common/prefetch.hpp"
#include "extension/pg/index_scan.hpp"
#include "extension/pg/tid_fetch.hpp"
#include "extension/storage/corruption.hpp"
#include "extension/storage/page_table.hpp"

namespace connotation::storage {
namespace {

constexpr std::size_t kPrefetchDistance = 4;  // in keys
constexpr std::ptrdiff_t kTupleBytesBeforeData = 64;

// Finds one page at a time through the primary key.
class PageLookup {
 public:
  explicit PageLookup(const SegmentId& id)
      : id_(id),
        table_(open_page_table(id)),
        row_(table_, GetActiveSnapshot(),
             {pg::make_equal_condition(id.uuid), pg::make_at_least_condition(0)}) {}

  PageView find_page(std::uint64_t key) {
    row_.restart(
        {pg::make_equal_condition(id_.uuid), pg::make_at_least_condition(encode_last_key(key))});
    return PageView(row_.next() ? pg::get_bytes(row_[kPageData]) : std::string_view());
  }

  // Of the page last found.
  [[nodiscard]] ItemPointerData get_tid() const { return row_.get_tid(); }

 private:
  const SegmentId& id_;
  pg::OpenRelation table_;
  pg::IndexScanCursor row_;
};

}  // namespace

PageDirectory::PageDirectory(const SegmentId& id) {
  const pg::TempMemoryContext temp_context;
  pg::OpenRelation table = open_page_table(id);
  pg::IndexScanCursor index(table, GetActiveSnapshot(), {pg::make_equal_condition(id.uuid)},
                            pg::IndexScanCursor::index_only);
  while (const auto entry = index.next_index_entry(kPageLastKey)) {
    // The index also has entries for the dead versions of a redacted page.
    const std::uint64_t last_key = decode_last_key(entry->second);
    if (empty() || locations_.back().last_key != last_key) {
      locations_.push_back({last_key, entry->first});
    }
  }
  locations_.shrink_to_fit();
}

std::vector<PageDirectory::PageLocation*> PageDirectory::find_locations(
    std::span<const std::uint64_t> keys) {
  std::vector<PageLocation*> locations(empty() ? 0 : keys.size());
  for (std::size_t i = 0; i < locations.size(); ++i) {
    prefetch_line(&locations_[map_hash_to_range(keys[i], locations_.size())]);
  }
  for (std::size_t i = 0; i < locations.size(); ++i) {
    locations[i] = &find_page_for_key(keys[i], locations_, &PageLocation::last_key);
  }
  return locations;
}

void PageDirectory::search(const SegmentRef& segment, std::span<const std::uint64_t> keys,
                           const MatchCallback& on_match) {
  if (keys.empty()) {
    return;
  }
  const SegmentId& id = segment.id;
  const pg::TempMemoryContext temp_context;
  pg::OpenRelation table = open_page_table(id);
  pg::TidFetcher fetcher(table, GetActiveSnapshot());
  std::optional<PageLookup> index_lookup;
  const std::vector<PageLocation*> locations = find_locations(keys);
  std::size_t next_prefetch = 0;
  const auto get_page = [&](std::size_t i) {
    if (!empty()) {
      const std::size_t prefetch_end = std::min(i + kPrefetchDistance, keys.size());
      for (next_prefetch = std::max(next_prefetch, i); next_prefetch < prefetch_end;
           ++next_prefetch) {
        prefetch_lines(locations[next_prefetch]->prefetch_address, -kTupleBytesBeforeData,
                       kPageBytes);
      }
      const auto row = fetcher.fetch(locations[i]->tid);
      if (!row.empty() && SegmentId{*DatumGetUUIDP(row[kPageSegment])} == id) {
        const std::string_view bytes = pg::get_bytes(row[kPageData]);
        locations[i]->prefetch_address = bytes.data();
        if (const PageView page(bytes); page.covers(keys[i])) {
          return page;
        }
      }
    }
    const PageView page =
        (index_lookup ? *index_lookup : index_lookup.emplace(id)).find_page(keys[i]);
    if (!empty()) {
      locations[i]->tid = index_lookup->get_tid();
    }
    return page;
  };
  read_stored(segment, [&] { search_pages(get_page, keys, on_match); });
}

}  // namespace connotation::storage
