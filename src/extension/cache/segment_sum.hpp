// The sum of the segments of a model that the active snapshot sees.
//
// The segments are ordered by size class, largest first, and then by age. Each class is a
// SegmentGroup, so a lookup probes a few tables however many segments there are, and a commit
// usually changes only the last and smallest group. If the segments stay the same for long enough,
// they become a single group. That table then remains the first group, until a merge deletes one of
// its segments.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "extension/cache/segment_group.hpp"

namespace connotation::cache {

class SegmentSum {
 public:
  explicit SegmentSum(std::string_view model_name) : model_(model_name) {}

  // Reads the segment headers under the active snapshot. Returns whether the segments or their
  // tables have changed. pin_tables() must have been called in this transaction.
  bool refresh(std::string_view model_name, const Settings& settings);

  // Pins the shared tables. Returns false if one has been evicted; refresh() must then precede any
  // lookup.
  bool pin_tables();

  [[nodiscard]] const SegmentList& segments() const { return segments_; }

  // Returns the table that has the whole sum, or null. It is valid until the next call of
  // refresh() or drop_private_data() that reports or makes a change.
  [[nodiscard]] const SumTable* find_complete_table() const;

  // Adds the row of keys[i] to sums[i]. `keys` must be ascending. This and the next function can
  // allocate up to `available_bytes` of private memory for tables and indexes.
  void accumulate_rows(std::span<const std::uint64_t> keys, std::span<std::string> sums,
                       std::size_t available_bytes);

  // Records a `cost` that a table of the whole sum would have saved.
  void add_cost(std::size_t cost, std::size_t available_bytes);

  // Frees the private tables and the segments' indexes.
  void drop_private_data();

  [[nodiscard]] std::size_t get_memory_bytes() const { return memory_bytes_; }

 private:
  void assign_groups(bool keeps_private_tables);
  void finish_change();
  void evict_unused_tables() const;

  ModelKey model_;
  SegmentList segments_;  // ordered by id
  std::vector<SegmentGroup> groups_;
  std::optional<SegmentGroup> whole_;               // all segments, if there are several groups
  std::vector<storage::ContentId> class_contents_;  // of each size class
  std::size_t memory_bytes_ = 0;
  bool has_evicted_table_ = false;
};

}  // namespace connotation::cache
