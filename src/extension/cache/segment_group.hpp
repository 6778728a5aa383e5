// Some of a model's segments, whose sum is worth keeping in one table.
//
// A group has a table for a prefix of its segments, possibly empty, and reads the others from their
// pages. It is complete once the table covers them all. It builds that table when doing without it
// has cost a fraction of what the build would (the ski rental strategy). Costs are added up over
// all backends, and their unit is the time to load one entry from a page into a table.
//
// A table is stored in the shared cache. If that is off or full, it stays in private memory, if it
// fits there.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "extension/cache/cached_segment.hpp"
#include "extension/cache/shared_table.hpp"

namespace connotation::cache {

// An immutable sum of segments. Exactly one of `shared` and `owned` is set.
struct SumTable {
  storage::ContentId content;
  std::optional<SharedTable> shared = {};
  std::optional<FeatureTable> owned = {};

  // Returns null if the shared cache lacks the table.
  static std::shared_ptr<SumTable> attach(ModelKey model, storage::ContentId content);

  [[nodiscard]] FeatureTable::View view() const { return shared ? shared->view() : owned->view(); }
};

using SegmentList = std::vector<std::shared_ptr<CachedSegment>>;

class SegmentGroup {
 public:
  // `table` is null, or the sum of the first `covered_count` of `segments`.
  SegmentGroup(ModelKey model, SegmentList segments, std::shared_ptr<SumTable> table,
               std::size_t covered_count);

  [[nodiscard]] const storage::ContentId& content() const { return content_; }
  [[nodiscard]] const std::shared_ptr<SumTable>& table() const { return table_; }
  [[nodiscard]] bool is_complete() const { return covered_count_ == segments_.size(); }

  // Takes over the accumulated costs of `previous`, which has the same content.
  void inherit_costs(const SegmentGroup& previous) { costs_ = previous.costs_; }

  // Uses the table of `prefix`, whose segments are the first of this group's.
  void use_table_of(const SegmentGroup& prefix);

  // Records a `cost` that a complete group would have saved, and completes the group if that is now
  // justified. A private table may take `available_bytes`. Returns whether the group became
  // complete.
  bool add_cost(std::size_t cost, std::size_t available_bytes);

  // Adds the row of keys[i] to sums[i]. `keys` must be ascending. Also calls add_cost() for the
  // page lookups that this needs, and returns its result.
  bool accumulate_rows(std::span<const std::uint64_t> keys, std::span<std::string> sums,
                       std::size_t available_bytes);

 private:
  struct Costs {
    std::size_t total = 0;
    std::size_t unreported = 0;  // the part of `total` that the shared cache has not been told
    std::size_t retry_at = 0;    // the `total` that ends the back-off after a failed build
  };

  [[nodiscard]] std::span<const std::shared_ptr<CachedSegment>> get_uncovered_segments() const {
    return std::span(segments_).subspan(covered_count_);
  }
  [[nodiscard]] std::size_t estimate_lookup_cost(std::size_t key_count) const;
  [[nodiscard]] std::size_t estimate_build_cost() const;
  [[nodiscard]] std::size_t estimate_min_table_bytes() const;
  std::shared_ptr<SumTable> get_shared_table(std::size_t available_bytes);
  [[nodiscard]] std::optional<FeatureTable> build_table(std::size_t max_bytes);

  ModelKey model_;
  SegmentList segments_;
  storage::ContentId content_;
  std::shared_ptr<SumTable> table_;
  std::size_t covered_count_;
  Costs costs_;
};

// Returns the cost of FeatureTable::copy() and of storing its result.
std::size_t estimate_copy_cost(const FeatureTable::View& contents);

}  // namespace connotation::cache
