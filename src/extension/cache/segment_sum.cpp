#include "extension/cache/segment_sum.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/common/ranges.hpp"

namespace connotation::cache {
namespace {

// Each size class spans a factor of 2^kBitsPerSizeClass, except that the lowest starts at zero.
constexpr int kBitsPerSizeClass = 3;
constexpr std::uint64_t kLowestClassBytes = 4 << 10;

// Page directories and Bloom filters take at most this fraction of the memory that is left.
constexpr std::size_t kIndexMemoryDivisor = 3;

int get_size_class(const std::shared_ptr<CachedSegment>& segment) {
  const auto bits =
      static_cast<int>(std::bit_width(segment->header().size.bytes / kLowestClassBytes));
  return (bits + kBitsPerSizeClass - 1) / kBitsPerSizeClass;
}

bool precedes(const std::shared_ptr<CachedSegment>& segment, const storage::SegmentId& id) {
  return std::memcmp(segment->header().id.uuid.data, id.uuid.data, UUID_LEN) < 0;
}

// Finds tables among those that the backend already has, and those in the shared cache.
class TableFinder {
 public:
  TableFinder(ModelKey model, std::vector<std::shared_ptr<SumTable>> known_tables)
      : model_(model), known_tables_(std::move(known_tables)), stored_(list_shared_tables(model)) {}

  // Returns the table of the longest prefix of `segments` that has one, and the prefix's length.
  [[nodiscard]] std::pair<std::shared_ptr<SumTable>, std::size_t> find_longest_prefix(
      std::span<const std::shared_ptr<CachedSegment>> segments) const {
    std::vector<storage::ContentId> prefixes(segments.size() + 1);
    for (std::size_t i = 0; i < segments.size(); ++i) {
      prefixes[i + 1] = prefixes[i];
      prefixes[i + 1] += segments[i]->header().content;
    }
    for (std::size_t length = segments.size(); length > 0; --length) {
      if (std::shared_ptr<SumTable> table = find_table(prefixes[length])) {
        return {std::move(table), length};
      }
    }
    return {};
  }

 private:
  [[nodiscard]] std::shared_ptr<SumTable> find_table(const storage::ContentId& content) const {
    for (const auto& table : known_tables_) {
      if (table->content == content) {
        return table;
      }
    }
    return ranges::find(stored_, content, &StoredTable::content) != stored_.end()
               ? SumTable::attach(model_, content)
               : nullptr;
  }

  ModelKey model_;
  std::vector<std::shared_ptr<SumTable>> known_tables_;
  std::vector<StoredTable> stored_;
};

}  // namespace

// Divides segments_ into groups. Keeps the tables of the previous groups that still apply.
void SegmentSum::assign_groups(bool keeps_private_tables) {
  has_evicted_table_ = false;
  std::vector<SegmentGroup> previous_groups = std::exchange(groups_, {});
  std::vector<std::shared_ptr<SumTable>> known_tables;
  for (const SegmentGroup& group : previous_groups) {
    const std::shared_ptr<SumTable>& table = group.table();
    if (table != nullptr && (table->shared ? table->shared->pin() : keeps_private_tables)) {
      known_tables.push_back(table);
    }
  }
  const TableFinder finder(model_, std::move(known_tables));

  SegmentList ordered = segments_;
  std::stable_sort(ordered.begin(), ordered.end(), [](const auto& a, const auto& b) {
    return get_size_class(a) > get_size_class(b);
  });
  class_contents_.clear();
  for (std::size_t i = 0; i < ordered.size(); ++i) {
    if (i == 0 || get_size_class(ordered[i]) != get_size_class(ordered[i - 1])) {
      class_contents_.emplace_back();
    }
    class_contents_.back() += ordered[i]->header().content;
  }

  for (auto begin = ordered.begin(); begin != ordered.end();) {
    const auto class_end = std::find_if(begin, ordered.end(), [&](const auto& segment) {
      return get_size_class(segment) != get_size_class(*begin);
    });
    auto [table, covered_count] =
        finder.find_longest_prefix({begin, groups_.empty() ? ordered.end() : class_end});
    // The first table can span several classes. It is too large to rebuild for each new segment.
    const auto end = groups_.empty() && table != nullptr
                         ? begin + static_cast<std::ptrdiff_t>(covered_count)
                         : class_end;
    SegmentGroup& group =
        groups_.emplace_back(model_, SegmentList(begin, end), std::move(table), covered_count);
    if (const auto previous =
            ranges::find(previous_groups, group.content(), &SegmentGroup::content);
        previous != previous_groups.end()) {
      group.inherit_costs(*previous);
    }
    begin = end;
  }
  whole_.reset();
  if (groups_.size() > 1) {
    whole_.emplace(model_, std::move(ordered), nullptr, 0);
  }
  finish_change();
}

// Updates what depends on the groups and their tables.
void SegmentSum::finish_change() {
  if (whole_) {
    whole_->use_table_of(groups_.front());  // first, as the rest can throw
  }
  memory_bytes_ = groups_.size() * (sizeof(SegmentGroup) + sizeof(SumTable));
  for (const SegmentGroup& group : groups_) {
    if (group.table() != nullptr && group.table()->owned) {
      memory_bytes_ += group.table()->owned->get_memory_bytes();
    }
  }
  for (const auto& segment : segments_) {
    memory_bytes_ += segment->get_memory_bytes();
  }
}

// segments_ must be those of the active snapshot, or this would evict newer tables.
void SegmentSum::evict_unused_tables() const {
  std::vector<storage::ContentId> current = class_contents_;
  for (const SegmentGroup& group : groups_) {
    current.push_back(group.content());
    if (group.table() != nullptr) {
      current.push_back(group.table()->content);
    }
  }
  if (whole_) {
    current.push_back(whole_->content());
  }
  evict_superseded_tables(model_, current);
}

bool SegmentSum::refresh(std::string_view model_name, const Settings& settings) {
  SegmentList visible;
  bool has_new_segment = false;
  for (storage::SegmentScan scan(model_name, GetActiveSnapshot()); scan.next();) {
    const storage::SegmentId id = scan.id();
    const auto known = std::lower_bound(segments_.begin(), segments_.end(), id, precedes);
    const bool is_known = known != segments_.end() && (*known)->header().id == id;
    visible.push_back(is_known ? *known
                               : std::make_shared<CachedSegment>(scan.read_header(settings)));
    has_new_segment = has_new_segment || !is_known;
  }
  if (!has_new_segment && visible.size() == segments_.size() && !has_evicted_table_) {
    return false;
  }
  std::sort(visible.begin(), visible.end(),
            [](const auto& a, const auto& b) { return precedes(a, b->header().id); });
  segments_ = std::move(visible);
  assign_groups(/*keeps_private_tables=*/true);
  evict_unused_tables();
  return true;
}

bool SegmentSum::pin_tables() {
  has_evicted_table_ = ranges::any_of(groups_, [](const SegmentGroup& group) {
    return group.table() != nullptr && group.table()->shared && !group.table()->shared->pin();
  });
  return !has_evicted_table_;
}

const SumTable* SegmentSum::find_complete_table() const {
  return groups_.size() == 1 && groups_.front().is_complete() ? groups_.front().table().get()
                                                              : nullptr;
}

void SegmentSum::accumulate_rows(std::span<const std::uint64_t> keys, std::span<std::string> sums,
                                 std::size_t available_bytes) {
  const std::size_t max_bytes = memory_bytes_ + available_bytes;
  for (SegmentGroup& group : groups_) {
    if (group.accumulate_rows(keys, sums, max_bytes - std::min(memory_bytes_, max_bytes))) {
      finish_change();
      evict_unused_tables();
    }
  }
}

void SegmentSum::add_cost(std::size_t cost, std::size_t available_bytes) {
  if (groups_.empty() || find_complete_table() != nullptr) {
    return;
  }
  if ((whole_ ? *whole_ : groups_.front()).add_cost(cost, available_bytes)) {
    if (whole_) {
      groups_.front() = std::move(*whole_);
      groups_.erase(groups_.begin() + 1, groups_.end());
      whole_.reset();
    }
    finish_change();
    evict_unused_tables();
    return;
  }
  const std::size_t index_budget = (memory_bytes_ + available_bytes) / kIndexMemoryDivisor;
  const std::size_t index_bytes = index_budget - std::min(memory_bytes_, index_budget);
  std::size_t unused_bytes = index_bytes;
  for (const auto& segment : segments_) {
    segment->build_indexes(unused_bytes);
  }
  memory_bytes_ += index_bytes - unused_bytes;
}

void SegmentSum::drop_private_data() {
  std::size_t header_bytes = groups_.size() * (sizeof(SegmentGroup) + sizeof(SumTable));
  for (const auto& segment : segments_) {
    segment->drop_indexes();
    header_bytes += segment->get_memory_bytes();
  }
  if (std::any_of(groups_.begin(), groups_.end(), [](const SegmentGroup& group) {
        return group.table() != nullptr && group.table()->owned;
      })) {
    assign_groups(/*keeps_private_tables=*/false);
  } else {
    memory_bytes_ = header_bytes;
  }
}

}  // namespace connotation::cache
