// Assigns the SVM's columns to features.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tsl/robin_map.h>

#include "core/common/huge_page_allocator.hpp"
#include "core/features/feature.hpp"

namespace connotation {

// If more features are offered than its memory allows, it keeps the most frequent, whatever their
// order. Evicting the others renumbers the columns, which invalidates every vector built so far.
class Vocabulary {
 public:
  struct Rank {
    float total_count;
    std::uint64_t key;  // breaks ties

    // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 flags the 0 in the generated comparison.
    std::partial_ordering operator<=>(const Rank&) const = default;
  };

  struct Entry {
    std::uint64_t key;
    float total_count;
    float scale;  // an SVM weight times this is a model weight
    FeatureType type;
    std::string text;

    [[nodiscard]] Rank get_rank() const { return {total_count, key}; }
  };

  struct Column {
    std::uint32_t index;  // into entries()
    float scale;
  };

  // `max_bytes` includes the SVM's weights for `label_count` labels.
  Vocabulary(std::size_t max_bytes, std::size_t label_count);

  [[nodiscard]] std::optional<Column> find(std::uint64_t key) const {
    const auto found = columns_.find(key);
    return found != columns_.end() ? std::optional(found->second) : std::nullopt;
  }

  // Returns false if a feature of at least this `rank` was evicted.
  [[nodiscard]] bool admits(Rank rank) const { return !max_evicted_ || rank > *max_evicted_; }

  // `entry` must be new, and have a rank that admits() accepts.
  Column add(Entry entry);

  // Call after the last add(). Returns true if any feature was ever evicted. Offering the same
  // features again then adds none.
  bool trim();

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  using ColumnMap = tsl::robin_map<std::uint64_t, Column, std::hash<std::uint64_t>, std::equal_to<>,
                                   HugePageAllocator<std::pair<std::uint64_t, Column>>>;

  std::size_t max_size_;
  std::vector<Entry> entries_;
  ColumnMap columns_;
  std::optional<Rank> max_evicted_;
};

}  // namespace connotation
