#include "extension/cache/cached_model.hpp"

#include <algorithm>
#include <utility>

#include "core/common/assert.hpp"
#include "extension/storage/corruption.hpp"
#include "extension/storage/pending_table.hpp"

namespace connotation::cache {
namespace {

// What a partial table costs beyond a complete one, in the units of SegmentGroup.
constexpr std::size_t kCostPerText = 4;
constexpr std::size_t kCostPerFetchedKey = 1;

// A table of the whole sum is obsolete after the next commit, and storing it takes longer than
// copying it. So only this fraction of the cost counts towards building it.
constexpr std::size_t kWholeTableCostDivisor = 3;

// The fractions of a model's cache budget for the buckets and for the rows of a partial table, and
// for the scorer. The buckets and the rows take more while they grow.
constexpr std::size_t kBucketDivisor = 3;
constexpr std::size_t kRowDivisor = 8;
constexpr std::size_t kScorerDivisor = 3;

std::size_t get_remaining_bytes(std::size_t budget_bytes, std::size_t used_bytes) {
  return budget_bytes - std::min(used_bytes, budget_bytes);
}

}  // namespace

CachedModel::CachedModel(std::string name, const ModelConfigPtr& config)
    : name_(std::move(name)), config_(config), segment_sum_(name_) {}

std::size_t CachedModel::get_memory_bytes() const {
  return sizeof *this + segment_sum_.get_memory_bytes() +
         (classifier_ ? classifier_->get_memory_bytes() : 0);
}

std::size_t CachedModel::get_scorer_bytes() const {
  return classifier_
             ? classifier_->get_memory_bytes() - classifier_->feature_table().get_memory_bytes()
             : 0;
}

// Returns the memory that the classifier may take.
std::size_t CachedModel::get_cache_budget() const {
  return get_remaining_bytes(limits_.model_bytes, segment_sum_.get_memory_bytes());
}

// Returns the memory that a new private table may take, which leaves some for the scorer.
std::size_t CachedModel::get_available_bytes() const {
  return get_remaining_bytes(limits_.model_bytes - limits_.model_bytes / kRowDivisor,
                             get_memory_bytes());
}

void CachedModel::shrink(std::size_t max_bytes) {
  classifier_.reset();
  if (get_memory_bytes() > max_bytes) {
    segment_sum_.drop_private_data();
  }
}

Totals CachedModel::sum_totals() const {
  Totals totals = overlay_ != nullptr ? overlay_->totals() : Totals(config_->labels().size());
  storage::read_stored(name_, [&] {
    for (const auto& segment : segment_sum_.segments()) {
      totals.add(segment->header().totals);
    }
  });
  return totals;
}

void CachedModel::discard_pending_updates() {
  if (overlay_ != nullptr) {
    classifier_.reset();
    overlay_.reset();
  }
}

void CachedModel::refresh() {
  if (segment_sum_.refresh(name_, config_->settings())) {
    classifier_.reset();
  }
  if (overlay_ == nullptr && storage::may_have_pending_rows() &&
      storage::PendingScan(name_, GetActiveSnapshot()).next()) {
    overlay_ = std::make_unique<PendingOverlay>(config_);
  }
  if (overlay_ != nullptr) {
    refresh_overlay();
    if (overlay_->empty()) {
      discard_pending_updates();
    }
  }
}

void CachedModel::refresh_overlay() {
  if (!classifier_ || classifier_->feature_table().is_read_only()) {
    classifier_.reset();
    FeatureTable unused_table([](auto /*keys*/, auto /*rows*/) {});
    overlay_->refresh(name_, unused_table);
    return;
  }
  FeatureTable& feature_table = classifier_->feature_table();
  if (!overlay_->refresh(name_, feature_table)) {
    return;
  }
  classifier_->reclaim_dead_rows();
  classifier_->set_totals(sum_totals());
}

void CachedModel::create_classifier(FeatureTable feature_table) {
  partial_table_cost_ = 0;
  classifier_.emplace(config_).set_feature_table(std::move(feature_table));
  classifier_->set_totals(sum_totals());
}

void CachedModel::try_copy_table() {
  const SumTable* const table = segment_sum_.find_complete_table();
  if (table != nullptr && (partial_table_cost_ < estimate_copy_cost(table->view()) ||
                           2 * table->view().get_image_bytes() > get_available_bytes())) {
    return;
  }
  FeatureTable copy = table != nullptr ? FeatureTable::copy(table->view()) : FeatureTable();
  if (overlay_ != nullptr) {
    overlay_->add_to_table(copy);
  }
  create_classifier(std::move(copy));
}

void CachedModel::prepare(const MemoryLimits& limits) {
  limits_ = limits;
  if (classifier_ && !is_complete()) {
    const std::size_t cost =
        kCostPerText + kCostPerFetchedKey * std::exchange(fetched_key_count_, 0);
    partial_table_cost_ += cost;
    segment_sum_.add_cost(cost / kWholeTableCostDivisor, get_available_bytes());
  }
  if (const SumTable* table = segment_sum_.find_complete_table();
      !is_complete() && (table != nullptr || segment_sum_.segments().empty())) {
    if (table != nullptr && overlay_ == nullptr) {
      create_classifier(FeatureTable(table->view()));
    } else {
      try_copy_table();
    }
  }
  if (!classifier_) {
    create_classifier(FeatureTable([this](auto keys, auto rows) { fetch_rows(keys, rows); }));
  }
  const std::size_t table_bytes = classifier_->feature_table().get_memory_bytes();
  classifier_->scorer().set_memory_limit(std::min(
      limits.scorer_bytes, is_complete() ? get_remaining_bytes(get_cache_budget(), table_bytes)
                                         : get_cache_budget() / kScorerDivisor));
}

// The RowLoader of a partial table: sums the counts of keys[i] into rows[i], and sizes the table.
// If it throws, the model remains valid.
void CachedModel::fetch_rows(std::span<const std::uint64_t> keys, std::span<std::string> rows) {
  CONNOTATION_ASSERT(keys.size() == rows.size());
  segment_sum_.accumulate_rows(keys, rows, get_available_bytes());
  for (std::size_t i = 0; i < keys.size() && overlay_ != nullptr; ++i) {
    overlay_->add_to_row(keys[i], rows[i]);
  }
  fetched_key_count_ += keys.size();

  FeatureTable& feature_table = classifier_->feature_table();
  if (const std::size_t needed = feature_table.size() + keys.size();
      needed > feature_table.capacity()) {
    const std::size_t capacity =
        std::min(2 * needed, FeatureTable::estimate_capacity(get_cache_budget() / kBucketDivisor));
    if (capacity > std::max(feature_table.size(), feature_table.capacity() * 5 / 4)) {
      feature_table.reserve(capacity);
    }
  }
  const bool has_room = feature_table.rows().get_memory_bytes() < get_cache_budget() / kRowDivisor;
  feature_table.set_max_rows(has_room ? SIZE_MAX : 0);
}

}  // namespace connotation::cache
