#include "core/format/page.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <utility>

#include "core/common/assert.hpp"
#include "core/common/hash.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/message_format.hpp"
#include "core/format/codec.hpp"
#include "core/format/page_builder.hpp"

namespace connotation {
namespace {

constexpr std::uint64_t kMaxKey = std::numeric_limits<std::uint64_t>::max();
static_assert(kPageTrailerBytes >= kHashBlockBytes,
              "compute_feature_key reads past the last entry's text");

// Removes the last `size` bytes from `bytes`, and returns them.
std::string_view take_suffix(std::string_view& bytes, std::size_t size) {
  ByteReader reader(bytes);
  bytes = reader.read_bytes(bytes.size() - size);
  return reader.rest();
}

[[noreturn]] void throw_wrong_page(const PageView& page, std::uint64_t key) {
  throw_corrupt_data("The page for key " + format_hex(key) +
                     " is missing; the page found has keys " + format_hex(page.first_key()) +
                     " to " + format_hex(page.last_key()) + ".");
}

class PageWriter {
 public:
  PageWriter(const PageSink& sink, PageLayout layout) : sink_(sink), builder_(layout) {}

  void add(const FeatureEntry& entry) {
    if (!builder_.has_room_for(entry)) {
      flush_page(entry.key - 1);
    }
    builder_.add(entry);
  }

  RunSize finish() {
    flush_page(kMaxKey);
    return size_;
  }

 private:
  void flush_page(std::uint64_t last_key) {
    check_interrupt();
    const std::string_view page = builder_.finish(first_key_, last_key);
    sink_(page, last_key);
    size_ += {.entries = builder_.size(), .bytes = page.size()};
    first_key_ = last_key + 1;
    builder_.clear();
  }

  const PageSink& sink_;
  PageBuilder builder_;
  std::uint64_t first_key_ = 0;
  RunSize size_;
};

class PageReader final : public EntryStream {
 public:
  PageReader(PageSource source, std::function<Error(const Error&)> describe_error)
      : source_(std::move(source)), describe_error_(std::move(describe_error)) {}

  const FeatureEntry* next() override {
    while (next_ == entries_.size()) {
      if (finished_) {
        return nullptr;
      }
      run_describing_errors([&] { decode_page(parse_next_page(source_())); });
    }
    return &entries_[next_++];
  }

  [[nodiscard]] bool is_at_start() const { return first_key_ == 0 && !finished_; }

  // Passes the pages to `sink` unchanged. Decoding and re-encoding would produce the same bytes.
  // Returns std::nullopt, having consumed no entry, unless the run has the standard layout.
  std::optional<RunSize> try_copy_pages(const PageSink& sink) {
    RunSize size;
    while (!finished_) {
      const std::string_view bytes = source_();
      const PageView page = run_describing_errors([&] { return parse_next_page(bytes); });
      if (page.layout() != PageLayout::standard) {
        run_describing_errors([&] { decode_page(page); });
        return std::nullopt;
      }

      size += {.entries = page.size(), .bytes = bytes.size()};
      sink(bytes, page.last_key());
    }
    return size;
  }

 private:
  template <typename Read>
  std::invoke_result_t<Read> run_describing_errors(Read&& read) const {
    try {
      return read();
    } catch (const Error& error) {
      throw describe_error_ ? describe_error_(error) : error;
    }
  }

  PageView parse_next_page(std::string_view bytes) {
    check_interrupt();
    const PageView page(bytes);
    if (page.first_key() != first_key_ || page.last_key() < first_key_) {
      throw_wrong_page(page, first_key_);
    }
    if (std::exchange(layout_, page.layout()) != page.layout() && first_key_ != 0) {
      throw_corrupt_data("The page for key " + format_hex(first_key_) +
                         " has another layout than the previous one.");
    }
    first_key_ = page.last_key() + 1;
    finished_ = page.last_key() == kMaxKey;
    return page;
  }

  [[gnu::flatten]] void decode_page(const PageView& page) {
    page.read_entries(entries_);
    for (std::size_t i = 0; i < page.size(); ++i) {
      const std::uint64_t key = entries_[i].key;
      if ((i == 0 ? key < page.first_key() : key <= entries_[i - 1].key) || key > page.last_key()) {
        throw_corrupt_data("Entry " + std::to_string(i) + " of a page is out of key order.");
      }
    }
    next_ = 0;
  }

  PageSource source_;
  std::function<Error(const Error&)> describe_error_;
  std::vector<FeatureEntry> entries_;
  std::size_t next_ = 0;
  std::uint64_t first_key_ = 0;               // of the next page
  PageLayout layout_ = PageLayout::standard;  // of the previous page
  bool finished_ = false;
};

}  // namespace

PageView::PageView(std::string_view bytes) {
  if (bytes.empty()) {
    throw_corrupt_data("A page is missing.");
  }
  std::string_view body = verify_checksum(bytes);
  ByteReader trailer(take_suffix(body, kPageTrailerBytes));
  const auto flagged_count = trailer.read_fixed<std::uint16_t>();
  const std::size_t entry_count = flagged_count & ~kDictionaryFlag;
  first_key_ = trailer.read_fixed<std::uint64_t>();
  last_key_ = trailer.read_fixed<std::uint64_t>();
  if ((flagged_count & kDictionaryFlag) == 0) {
    offsets_ = take_suffix(body, sizeof(std::uint16_t) * entry_count);
    tags_ = take_suffix(body, entry_count);
    records_ = body;
    return;
  }
  layout_ = PageLayout::dictionary;
  ByteReader sizes(take_suffix(body, kDictionarySizeBytes));
  offsets_ = take_suffix(body, sizeof(std::uint16_t) * sizes.read_fixed<std::uint16_t>());
  tags_ = take_suffix(body, entry_count);
  record_indexes_ = take_suffix(body, entry_count);
  text_lengths_ = take_suffix(body, entry_count);
  texts_ = take_suffix(body, body.size() - sizes.read_fixed<std::uint32_t>());
  records_ = body;
  if (entry_count > kMaxDictionaryEntries) {
    throw_corrupt_data("A page has " + std::to_string(entry_count) + " entries.");
  }
}

FeatureEntry PageView::at(std::size_t index) const {
  CONNOTATION_ASSERT(index < size());
  ByteReader texts(texts_);
  if (layout_ == PageLayout::dictionary) {
    std::uint16_t text_offset = 0;
    for (const char length : text_lengths_.substr(0, index)) {
      text_offset += static_cast<std::uint8_t>(length);
    }
    texts.read_bytes(text_offset);
  }
  return read_entry(index, texts);
}

void PageView::read_entries(std::vector<FeatureEntry>& entries) const {
  entries.resize(size());
  ByteReader texts(texts_);
  for (std::size_t i = 0; i < size(); ++i) {
    entries[i] = read_entry(i, texts);
    if (tags_[i] != get_page_tag(entries[i].key)) [[unlikely]] {
      throw_corrupt_data("Entry " + std::to_string(i) + " of a page has the tag of another key.");
    }
  }
}

FeatureEntry PageView::read_entry(std::size_t index, ByteReader& texts) const {
  const std::size_t record_count = offsets_.size() / sizeof(std::uint16_t);
  const auto get_offset = [&](std::size_t i) -> std::size_t {
    return i < record_count ? load_fixed<std::uint16_t>(&offsets_[2 * i]) : records_.size();
  };
  std::size_t record_index = index;
  std::string_view own_text;
  if (layout_ == PageLayout::dictionary) {
    record_index = static_cast<std::uint8_t>(record_indexes_[index]);
    own_text = texts.read_bytes(static_cast<std::uint8_t>(text_lengths_[index]));
  }
  ByteReader records(records_);
  records.read_bytes(get_offset(record_index));
  ByteReader reader(records.read_bytes(get_offset(record_index + 1) - get_offset(record_index)));
  const auto type_byte = reader.read_fixed<std::uint8_t>();
  const auto type = static_cast<FeatureType>(type_byte & ~kRedactedFlag);
  const bool is_redacted = (type_byte & kRedactedFlag) != 0;
  std::string_view text = is_redacted ? std::string_view() : reader.read_string();
  if (!own_text.empty() && !is_redacted) {
    text = own_text;
  }
  if (static_cast<std::size_t>(type) >= kFeatureTypeCount || text.size() > kMaxFeatureTextBytes) {
    throw_corrupt_data("Entry " + std::to_string(index) + " of a page has type " +
                       std::to_string(type_byte) + " and a text of " + std::to_string(text.size()) +
                       " bytes.");
  }
  const std::uint64_t key =
      is_redacted ? reader.read_fixed<std::uint64_t>() : compute_feature_key(type, text);
  return {key, type, text, reader.rest()};
}

std::optional<FeatureEntry> PageView::find(std::uint64_t key) const {
  if (!covers(key)) {
    throw_wrong_page(*this, key);
  }
  for (std::size_t i = 0; (i = tags_.find(get_page_tag(key), i)) != std::string_view::npos; ++i) {
    if (const FeatureEntry entry = at(i); entry.key == key) {
      return entry;
    }
  }
  return std::nullopt;
}

RunSize write_pages(EntryStream& entries, const PageSink& sink, PageLayout layout) {
  if (auto* reader = dynamic_cast<PageReader*>(&entries);
      reader != nullptr && reader->is_at_start() && layout == PageLayout::standard) {
    if (const std::optional<RunSize> size = reader->try_copy_pages(sink)) {
      return *size;
    }
  }
  PageWriter writer(sink, layout);
  while (const FeatureEntry* entry = entries.next()) {
    writer.add(*entry);
  }
  return writer.finish();
}

EntryStreamPtr read_pages(PageSource source, std::function<Error(const Error&)> describe_error) {
  return std::make_unique<PageReader>(std::move(source), std::move(describe_error));
}

std::string redact_page(const PageView& page, std::span<const std::uint64_t> keys) {
  PageBuilder builder(page.layout());
  std::vector<FeatureEntry> entries;
  page.read_entries(entries);
  for (FeatureEntry& entry : entries) {
    if (std::binary_search(keys.begin(), keys.end(), entry.key)) {
      entry.text = {};
    }
    if (!entry.is_redacted() || !entry.row.empty()) {
      builder.add(entry);
    }
  }
  return std::string(builder.finish(page.first_key(), page.last_key()));
}

void search_pages(const std::function<PageView(std::size_t)>& get_page,
                  std::span<const std::uint64_t> keys, const MatchCallback& on_match) {
  for (std::size_t i = 0; i < keys.size();) {
    const PageView page = get_page(i);
    do {
      if (const std::optional<FeatureEntry> entry = page.find(keys[i])) {
        on_match(i, *entry);
      }
    } while (++i < keys.size() && keys[i] <= page.last_key());
  }
}

}  // namespace connotation
