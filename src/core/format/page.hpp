// Pages, the unit in which a sorted run of feature entries is stored; see page_layout.hpp.
//
// The pages of a run partition the 64-bit key space, and each records its key range, so a reader
// can distinguish an absent feature from a missing page.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/common/error.hpp"
#include "core/common/huge_page_allocator.hpp"
#include "core/format/codec.hpp"
#include "core/format/entry_stream.hpp"
#include "core/format/page_layout.hpp"

namespace connotation {

// A non-owning view of a serialized page.
class PageView {
 public:
  // Verifies the checksum. Empty `bytes` are reported as a missing page.
  explicit PageView(std::string_view bytes);

  [[nodiscard]] std::uint64_t first_key() const { return first_key_; }
  [[nodiscard]] std::uint64_t last_key() const { return last_key_; }
  [[nodiscard]] bool covers(std::uint64_t key) const {
    return first_key_ <= key && key <= last_key_;
  }
  [[nodiscard]] std::size_t size() const { return tags_.size(); }
  [[nodiscard]] PageLayout layout() const { return layout_; }
  [[nodiscard]] FeatureEntry at(std::size_t index) const;

  // Replaces `entries` with those of the page.
  void read_entries(std::vector<FeatureEntry>& entries) const;

  // Throws ErrorCode::corrupt_data if `key` is outside the page's range.
  [[nodiscard]] std::optional<FeatureEntry> find(std::uint64_t key) const;

 private:
  // `texts` is at the entry's own text, and is advanced past it.
  FeatureEntry read_entry(std::size_t index, ByteReader& texts) const;

  PageLayout layout_ = PageLayout::standard;
  std::string_view records_;
  std::string_view texts_;
  std::string_view text_lengths_;
  std::string_view record_indexes_;
  std::string_view tags_;
  std::string_view offsets_;
  std::uint64_t first_key_;
  std::uint64_t last_key_;
};

struct RunSize {
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;

  void operator+=(const RunSize& other) {
    entries += other.entries;
    bytes += other.bytes;
  }
};

using PageSink = std::function<void(std::string_view page, std::uint64_t last_key)>;

// Packs `entries` into pages and passes each to `sink`. Always writes at least one page.
RunSize write_pages(EntryStream& entries, const PageSink& sink,
                    PageLayout layout = PageLayout::standard);

// Returns the next page of a run, valid until the next call, or an empty view at the end.
using PageSource = std::function<std::string_view()>;

// If a page is invalid, the stream throws describe_error(error), which can name the run.
EntryStreamPtr read_pages(PageSource source,
                          std::function<Error(const Error&)> describe_error = {});

// Returns `page` with the entries of the ascending `keys` redacted, or omitted if their row is
// empty. The key range does not change.
std::string redact_page(const PageView& page, std::span<const std::uint64_t> keys);

// `index` is the index of the entry's key in the `keys` of search_pages().
using MatchCallback = std::function<void(std::size_t index, const FeatureEntry&)>;

// Looks up the ascending `keys` in a run and calls `on_match` for each one found. get_page(i) must
// return the first page whose last key is at least keys[i].
void search_pages(const std::function<PageView(std::size_t)>& get_page,
                  std::span<const std::uint64_t> keys, const MatchCallback& on_match);

// Returns the first element of `pages` whose last key is at least `key`, or else the last element.
// Uses interpolation search: keys are uniform hashes, so the first estimate is close.
template <typename Pages, typename GetLastKey>
auto& find_page_for_key(std::uint64_t key, Pages& pages, GetLastKey get_last_key) {
  std::size_t index = map_hash_to_range(key, pages.size());
  while (index > 0 && std::invoke(get_last_key, pages[index - 1]) >= key) {
    --index;
  }
  while (index + 1 < pages.size() && std::invoke(get_last_key, pages[index]) < key) {
    ++index;
  }
  return pages[index];
}

}  // namespace connotation
