#include "core/format/page_builder.hpp"

#include <algorithm>
#include <limits>

#include "core/common/assert.hpp"
#include "core/common/hash.hpp"
#include "core/common/ranges.hpp"
#include "core/format/codec.hpp"

namespace connotation {
namespace {

// A longer text stays in its record.
constexpr std::size_t kMaxOwnTextBytes = std::numeric_limits<std::uint8_t>::max();

// The type, the key or the text with its length, and the row.
std::size_t get_max_record_bytes(const FeatureEntry& entry) {
  return 1 + std::max(sizeof entry.key, 2 + entry.text.size()) + entry.row.size();
}

std::string_view to_string_view(const PodBuffer<char>& buffer) {
  return {buffer.data(), buffer.size()};
}

}  // namespace

bool PageBuilder::has_room_for(const FeatureEntry& entry) const {
  // The type and the tag take one byte each, the offset two, and the text length at most two.
  std::size_t bytes = 4 + (entry.is_redacted() ? sizeof entry.key : 2 + entry.text.size()) +
                      entry.row.size() + records_.size() + tags_.size() + offsets_.size() +
                      kPageTrailerBytes + kChecksumBytes;
  if (layout_ == PageLayout::dictionary) {
    // Redaction can give every entry a record of its own, whose offset must fit in two bytes.
    if (size() == kMaxDictionaryEntries ||
        max_record_bytes_ > std::numeric_limits<std::uint16_t>::max()) {
      return false;
    }
    bytes += texts_.size() + 2 * (size() + 1) + kDictionarySizeBytes;
  }
  return size() == 0 || bytes <= kPageBytes;
}

void PageBuilder::add(const FeatureEntry& entry) {
  CONNOTATION_ASSERT(entry.text.size() <= kMaxFeatureTextBytes);
  tags_ += get_page_tag(entry.key);
  if (layout_ == PageLayout::standard) {
    append_record(entry, entry.text);
    return;
  }
  max_record_bytes_ += get_max_record_bytes(entry);
  const std::size_t offset = records_.size();
  const std::size_t text_length = entry.text.size() <= kMaxOwnTextBytes ? entry.text.size() : 0;
  append_record(entry, entry.text.substr(text_length));
  texts_ += entry.text.substr(0, text_length);
  text_lengths_ += static_cast<char>(text_length);
  record_indexes_ += static_cast<char>(deduplicate_last_record(offset));
}

[[gnu::flatten]] void PageBuilder::append_record(const FeatureEntry& entry, std::string_view text) {
  CONNOTATION_ASSERT(records_.size() <= std::numeric_limits<std::uint16_t>::max());
  ByteCursor offset(offsets_.reserve_tail(sizeof(std::uint16_t)));
  write_fixed(offset, static_cast<std::uint16_t>(records_.size()));
  offsets_.resize(offsets_.size() + sizeof(std::uint16_t));
  ByteCursor record(records_.reserve_tail(get_max_record_bytes(entry)));
  const auto type = static_cast<std::uint8_t>(entry.type);
  if (entry.is_redacted()) {
    record += static_cast<char>(type | kRedactedFlag);
    write_fixed(record, entry.key);
  } else {
    record += static_cast<char>(type);
    write_string(record, text);
  }
  record.append(entry.row.data(), entry.row.size());
  records_.resize(records_.size() + record.bytes().size());
}

std::uint8_t PageBuilder::deduplicate_last_record(std::size_t offset) {
  const std::string_view record = to_string_view(records_).substr(offset);
  const std::uint64_t hash = hash_bytes(record);
  const std::size_t index = ranges::find(record_hashes_, hash) - record_hashes_.begin();
  if (index < record_hashes_.size()) {
    const std::size_t start = load_fixed<std::uint16_t>(offsets_.data() + 2 * index);
    const std::size_t end = load_fixed<std::uint16_t>(offsets_.data() + 2 * (index + 1));
    if (to_string_view(records_).substr(start, end - start) == record) {
      records_.resize(offset);
      offsets_.resize(2 * record_hashes_.size());
      return static_cast<std::uint8_t>(index);
    }
  }
  CONNOTATION_ASSERT(record_hashes_.size() < kMaxDictionaryEntries);
  record_hashes_.push_back(hash);
  return static_cast<std::uint8_t>(record_hashes_.size() - 1);
}

std::string_view PageBuilder::finish(std::uint64_t first_key, std::uint64_t last_key) {
  const auto record_bytes = static_cast<std::uint32_t>(records_.size());
  page_.assign(to_string_view(records_)).append(texts_).append(text_lengths_);
  page_.append(record_indexes_).append(tags_).append(to_string_view(offsets_));
  auto entry_count = static_cast<std::uint16_t>(size());
  if (layout_ == PageLayout::dictionary) {
    write_fixed(page_, static_cast<std::uint16_t>(record_hashes_.size()));
    write_fixed(page_, record_bytes);
    entry_count |= kDictionaryFlag;
  }
  write_fixed(page_, entry_count);
  write_fixed(page_, first_key);
  write_fixed(page_, last_key);
  append_checksum(page_);
  return page_;
}

void PageBuilder::clear() {
  for (std::string* part : {&tags_, &texts_, &text_lengths_, &record_indexes_}) {
    part->clear();
  }
  records_.clear();
  offsets_.clear();
  record_hashes_.clear();
  max_record_bytes_ = 0;
}

}  // namespace connotation
