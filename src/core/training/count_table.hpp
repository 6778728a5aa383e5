// An in-memory hash aggregate of counts by feature key and label, which drains in key order.
//
// Records are appended to an arena of blocks. An open-addressing index maps a 32-bit tag to a
// record's offset. Its buckets are one cache line each, and are searched without branches. drain()
// sorts by a two-pass MSD radix (distribution) sort, finished by an insertion sort.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/common/huge_page_allocator.hpp"
#include "core/features/feature.hpp"
#include "core/format/entry_stream.hpp"
#include "core/format/totals.hpp"
#include "core/model/label_set.hpp"

namespace connotation {

// Page faults on new memory cost more than the counting, so records never move and only the small
// index is rehashed. Frequent features tend to be inserted first, and so are adjacent in memory.
class CountTable {
 public:
  struct CountDelta {
    std::int64_t count = 0;
    std::int64_t extra_weight = 0;
  };

  // Adds `delta` to the record of `label` for each of `features`.
  void add(std::span<const Feature> features, const TokenizedText& tokens, LabelId label,
           CountDelta delta);

  // Adds each record of `unigrams`, and its delta to each of its subwords too. Also adds the counts
  // of those subwords to the tokens of `totals`.
  void add_with_subwords(const CountTable& unigrams, Totals& totals);

  [[nodiscard]] bool empty() const { return record_count_ == 0; }
  [[nodiscard]] CountDelta get_delta(std::uint64_t key, LabelId label) const;
  [[nodiscard]] std::size_t get_memory_bytes() const {
    return get_allocated_bytes(buckets_) + block_bytes_;
  }

  // Estimates the size of the contents when encoded as pages.
  [[nodiscard]] std::size_t estimate_encoded_bytes() const {
    return text_bytes_ + 7 * record_count_;
  }

  // Moves the contents into a sorted stream, and leaves the table empty.
  EntryStreamPtr drain();

 private:
  struct Record;
  class SortedStream;

  // A block index in the high bits and a word offset in the low kOffsetBits. 0 means no record.
  using RecordOffset = std::uint32_t;

  static constexpr std::size_t kBucketSlots = 8;

  // Slots are filled in order, and a full bucket overflows into the next. An empty slot is all 0.
  struct alignas(64) Bucket {
    std::array<std::uint32_t, kBucketSlots> tags;
    std::array<RecordOffset, kBucketSlots> records;

    // Returns a mask with bit i set if tags[i] equals `tag`.
    [[nodiscard]] unsigned match(std::uint32_t tag) const;
  };

  struct Term {
    LabelId label;
    CountDelta delta;
  };

  struct SlotIndex {
    std::size_t bucket;
    std::size_t slot;
  };

  [[nodiscard]] Record& get_record(RecordOffset offset) const;
  [[nodiscard]] std::size_t get_home_bucket(std::uint32_t tag) const;

  // Returns the slot of `key`, or else the empty slot where it belongs.
  [[nodiscard]] SlotIndex find_slot(std::uint64_t key, std::uint32_t tag) const;

  // Calls visit(record, offset) in the order of insertion.
  template <typename Visit>
  void for_each_record(Visit&& visit) const;

  // Adds get_term(feature) for each feature of `batch`.
  template <typename GetTerm>
  void add_batch(std::span<const Feature> batch, const TokenizedText& tokens, GetTerm get_term);
  RecordOffset append_record(const Feature& feature, const TokenizedText& tokens, const Term& term);
  void add_block();
  void grow_index();

  HugePageVector<Bucket> buckets_;
  std::vector<HugePageVector<std::uint64_t>> blocks_;
  std::size_t used_block_words_ = 0;
  std::size_t block_bytes_ = 0;
  std::size_t record_count_ = 0;
  std::size_t text_bytes_ = 0;
};

// Replaces `out` with the sparse row that holds `delta` for `label`.
void write_count_delta(LabelId label, CountTable::CountDelta delta, std::string& out);

}  // namespace connotation
