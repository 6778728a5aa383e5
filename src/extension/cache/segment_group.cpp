#include "extension/cache/segment_group.hpp"

#include <algorithm>
#include <utility>

#include "core/common/assert.hpp"

namespace connotation::cache {
namespace {

constexpr std::size_t kScanSetupCost = 64;
constexpr std::size_t kPageReadCost = 32;
constexpr std::size_t kFeaturesPerCopyCost = 4;

// A shared table also serves later connections, so it is built at this fraction of its cost.
constexpr std::size_t kSharedBuildDivisor = 4;

// Below this cost it is built at the first lookup. A text looks up several batches of keys, and
// each would read most of the pages.
constexpr std::size_t kMaxEagerBuildCost = 2048;

// A backend takes the shared cache's lock once for this much cost.
constexpr std::size_t kMaxUnreportedCost = 2048;

// After a failed build, the next attempt is at this multiple of the cost.
constexpr std::size_t kRetryFactor = 8;

// Page lookups need a permit during a build only if it is at least this long, and only until it has
// taken more than ten times what it should.
constexpr std::size_t kMinProtectedBuildCost = 100'000;
constexpr std::int64_t kTimeoutMicrosecondsPerCost = 4;

// The extra capacity of a table, so that a copy can take more features without rehashing; and that
// of a copy that did need rehashing.
constexpr std::size_t kHeadroomDivisor = 16;
constexpr std::size_t kGrowthDivisor = 4;

// A build compares its size with its limit at every multiple of this many entries.
constexpr std::size_t kMemoryCheckInterval = 64;

// Returns the cost that justifies a shared table.
std::size_t get_shared_build_threshold(std::size_t build_cost) {
  return build_cost <= kMaxEagerBuildCost ? 0 : build_cost / kSharedBuildDivisor;
}

}  // namespace

std::size_t estimate_copy_cost(const FeatureTable::View& contents) {
  return contents.size / kFeaturesPerCopyCost + contents.rows.offsets.size();
}

std::shared_ptr<SumTable> SumTable::attach(ModelKey model, storage::ContentId content) {
  auto table = std::make_shared<SumTable>();
  table->content = content;
  return table->shared.emplace(model, content).attach() ? table : nullptr;
}

SegmentGroup::SegmentGroup(ModelKey model, SegmentList segments, std::shared_ptr<SumTable> table,
                           std::size_t covered_count)
    : model_(model),
      segments_(std::move(segments)),
      table_(std::move(table)),
      covered_count_(covered_count) {
  CONNOTATION_ASSERT((table_ == nullptr) == (covered_count_ == 0));
  for (const auto& segment : segments_) {
    content_ += segment->header().content;
  }
  for (const auto& segment : std::span(segments_).first(covered_count_)) {
    segment->drop_indexes();
  }
}

void SegmentGroup::use_table_of(const SegmentGroup& prefix) {
  table_ = prefix.table_;
  covered_count_ = prefix.covered_count_;
}

std::size_t SegmentGroup::estimate_lookup_cost(std::size_t key_count) const {
  std::size_t cost = 0;
  for (const auto& segment : get_uncovered_segments()) {
    const std::size_t page_count = segment->header().size.bytes / kPageBytes + 1;
    cost += kScanSetupCost + std::min(key_count, page_count) * kPageReadCost + key_count;
  }
  return cost;
}

std::size_t SegmentGroup::estimate_build_cost() const {
  std::size_t cost = table_ != nullptr ? estimate_copy_cost(table_->view()) : 0;
  for (const auto& segment : get_uncovered_segments()) {
    cost += kScanSetupCost + segment->header().size.entries;
  }
  return cost;
}

// Segments have many keys in common, so only bounds on the number of distinct features are known.
std::size_t SegmentGroup::estimate_min_table_bytes() const {
  std::size_t feature_count = 0;
  for (const auto& segment : get_uncovered_segments()) {
    feature_count = std::max<std::size_t>(feature_count, segment->header().size.entries);
  }
  return std::max(FeatureTable::estimate_memory(feature_count + feature_count / kHeadroomDivisor),
                  table_ != nullptr ? table_->view().get_image_bytes() : 0);
}

bool SegmentGroup::add_cost(std::size_t cost, std::size_t available_bytes) {
  if (is_complete()) {
    return false;
  }
  costs_.total += cost;
  costs_.unreported += cost;
  const std::size_t build_cost = estimate_build_cost();
  if (costs_.unreported < std::min(kMaxUnreportedCost, get_shared_build_threshold(build_cost))) {
    return false;
  }
  std::shared_ptr<SumTable> table;
  if (estimate_min_table_bytes() <= get_max_shared_table_bytes()) {
    table = get_shared_table(available_bytes);
  } else if (costs_.total >= std::max(build_cost, costs_.retry_at) &&
             estimate_min_table_bytes() <= available_bytes) {
    if (std::optional<FeatureTable> owned = build_table(available_bytes)) {
      table = std::make_shared<SumTable>();
      table->content = content_;
      table->owned = std::move(owned);
    }
  }
  costs_.unreported = 0;
  if (table == nullptr) {
    return false;
  }
  for (const auto& segment : get_uncovered_segments()) {
    segment->drop_indexes();
  }
  table_ = std::move(table);
  covered_count_ = segments_.size();
  costs_ = {};
  return true;
}

// Reports the cost, and returns the table if another backend has built it or this one should. If it
// then does not fit in the shared cache, the result is a private table or null.
std::shared_ptr<SumTable> SegmentGroup::get_shared_table(std::size_t available_bytes) {
  const std::size_t build_cost = estimate_build_cost();
  auto table = std::make_shared<SumTable>();
  table->content = content_;
  SharedTable& shared = table->shared.emplace(model_, content_);
  const SharedTable::Demand demand = shared.add_cost(static_cast<std::int64_t>(costs_.unreported));
  if (demand.is_stored) {
    return shared.attach() ? table : nullptr;
  }
  // A backend with another snapshot can evict the slot, and with it the shared total.
  const bool is_justified =
      demand.cost >= static_cast<std::int64_t>(get_shared_build_threshold(build_cost)) ||
      costs_.total >= build_cost;
  if (!is_justified || costs_.total < costs_.retry_at || !shared.claim()) {
    return nullptr;
  }
  table->owned = build_table(std::max(get_max_shared_table_bytes(), available_bytes));
  if (table->owned && shared.store(table->owned->view())) {
    table->owned.reset();
    return table;
  }
  shared.add_cost(-static_cast<std::int64_t>(kRetryFactor * build_cost));
  table->shared.reset();
  return table->owned && table->owned->get_memory_bytes() <= available_bytes ? table : nullptr;
}

// Returns the sum of all the segments, or std::nullopt if it needs more than `max_bytes`.
std::optional<FeatureTable> SegmentGroup::build_table(std::size_t max_bytes) {
  costs_.retry_at = kRetryFactor * std::max(costs_.total, estimate_build_cost());
  std::vector<EntryStreamPtr> streams;
  std::size_t count_entries = table_ != nullptr ? table_->view().size : 0;
  std::size_t fitted_entries = 0;  // nearly all of them also have counts
  for (const auto& segment : get_uncovered_segments()) {
    streams.push_back(segment->entries());
    (segment->header().totals.is_fitted() ? fitted_entries : count_entries) +=
        segment->header().size.entries;
  }
  const std::size_t feature_count = std::max(count_entries, fitted_entries);
  const std::size_t capacity = std::min(
      feature_count + feature_count / (table_ != nullptr ? kGrowthDivisor : kHeadroomDivisor),
      FeatureTable::estimate_capacity(max_bytes));
  FeatureTable sum =
      table_ != nullptr ? FeatureTable::copy(table_->view()) : FeatureTable({}, capacity);
  if (table_ != nullptr && sum.capacity() < std::min(feature_count, capacity)) {
    sum.reserve(capacity);
  }
  std::size_t entry_count = 0;
  for (const EntryStreamPtr entries = merge_streams(std::move(streams));
       const FeatureEntry* entry = entries->next();) {
    sum.add(entry->key, entry->row);
    if (++entry_count % kMemoryCheckInterval == 0 && sum.get_memory_bytes() > max_bytes) {
      return std::nullopt;
    }
  }
  return sum;
}

bool SegmentGroup::accumulate_rows(std::span<const std::uint64_t> keys, std::span<std::string> sums,
                                   std::size_t available_bytes) {
  SharedTable permit_holder(model_, content_);
  if (const std::size_t build_cost = is_complete() ? 0 : estimate_build_cost();
      build_cost >= kMinProtectedBuildCost) {
    permit_holder.acquire_lookup_permit(static_cast<std::int64_t>(build_cost) *
                                        kTimeoutMicrosecondsPerCost);
  }
  const bool became_complete = add_cost(estimate_lookup_cost(keys.size()), available_bytes);
  if (table_ != nullptr) {
    table_->view().accumulate_rows(keys, sums);
  }
  for (const auto& segment : get_uncovered_segments()) {
    segment->accumulate_rows(keys, sums);
  }
  return became_complete;
}

}  // namespace connotation::cache
