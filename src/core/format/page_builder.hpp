// Serializes one page at a time, in either layout of page_layout.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/common/pod_buffer.hpp"
#include "core/format/entry_stream.hpp"
#include "core/format/page_layout.hpp"

namespace connotation {

class PageBuilder {
 public:
  explicit PageBuilder(PageLayout layout) : layout_(layout) {}

  // Whether the page stays within kPageBytes if `entry` is added. An empty page takes any entry.
  [[nodiscard]] bool has_room_for(const FeatureEntry& entry) const;

  void add(const FeatureEntry& entry);

  [[nodiscard]] std::size_t size() const { return tags_.size(); }

  // Returns the page, which is valid until clear().
  std::string_view finish(std::uint64_t first_key, std::uint64_t last_key);

  void clear();

 private:
  void append_record(const FeatureEntry& entry, std::string_view text);

  // Removes the last record, which starts at `offset`, if an equal one exists. Returns the index of
  // the one that remains.
  std::uint8_t deduplicate_last_record(std::size_t offset);

  PageLayout layout_;
  PodBuffer<char> records_;
  std::string tags_;
  PodBuffer<char> offsets_;
  std::string page_;

  // Only for the dictionary layout.
  std::string texts_;
  std::string text_lengths_;
  std::string record_indexes_;
  std::vector<std::uint64_t> record_hashes_;
  std::size_t max_record_bytes_ = 0;  // if no two entries shared a record
};

}  // namespace connotation
