#include "core/methods/bayes/weight_cache.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/common/assert.hpp"
#include "core/common/prefetch.hpp"
#include "core/methods/bayes/hyperparameters.hpp"

namespace connotation {
namespace {

// Reserving an entry for every row is worth its cost once this fraction of them is in use.
constexpr std::size_t kUsedRowDivisor = 8;

constexpr std::size_t kFastGrowthFactor = 8;
constexpr std::size_t kFeaturesPerWordSlot = 2;
constexpr std::size_t kMinWordSlots = 16;
constexpr std::size_t kMaxWordSlots = std::size_t{1} << 18;

std::size_t count_word_slots(std::size_t bytes, std::size_t stride) {
  return std::bit_floor(
      std::clamp(bytes / (stride * sizeof(WeightCacheEntry)), kMinWordSlots, kMaxWordSlots));
}

// An entry of up to this stride is in one cache line.
constexpr std::size_t kMaxShortStride = 2;

// The hardware prefetcher takes over in a longer entry.
void prefetch_entry(const WeightCacheEntry* entry, std::size_t stride) {
  constexpr std::size_t kMaxBytes = 512;
  prefetch_lines(entry, 0,
                 static_cast<std::ptrdiff_t>(std::min(stride * sizeof *entry, kMaxBytes)));
}

// Grows `buffer` to at least `count` elements, and returns its data.
template <typename T, typename Allocator>
T* ensure_size(std::vector<T, Allocator>& buffer, std::size_t count) {
  if (buffer.size() < count) {
    buffer.resize(count);
  }
  return buffer.data();
}

}  // namespace

WeightCache::WeightCache(const LabelSet& labels, std::size_t max_row_cache_bytes)
    : stride_(1 + get_vector_count(labels.size())),
      max_rows_(max_row_cache_bytes / (stride_ * sizeof(WeightCacheEntry))),
      max_word_slots_(count_word_slots(max_row_cache_bytes / 8, stride_)),
      uses_back_off_(!labels.positive() || !labels.negative()),
      calculator_(labels),
      computed_weights_(labels.size()) {}

void WeightCache::update(const Totals& totals) {
  calculator_.update(totals);
  epoch_ += kEpochStep;
  pending_entries_.clear();
  row_by_slot_.clear();
  inserted_word_count_ = 0;
}

void WeightCache::set_memory_limit(std::size_t bytes) {
  max_word_slots_ = count_word_slots(bytes / 2, stride_);
  const std::size_t entry_count = bytes / (stride_ * sizeof(WeightCacheEntry));
  max_rows_ = entry_count - std::min(max_word_slots_, entry_count);
}

std::size_t WeightCache::get_memory_bytes() const {
  return get_allocated_bytes(row_cache_) + get_allocated_bytes(word_cache_) +
         get_allocated_bytes(slot_by_row_) + get_allocated_bytes(row_by_slot_) +
         get_allocated_bytes(pending_entries_) + get_allocated_bytes(expanded_features_) +
         get_allocated_bytes(weighted_features_) +
         feature_entries_.capacity() * (sizeof(void*) + sizeof(RowId));
}

[[gnu::noinline]] void WeightCache::compute_entry(const RowPool& rows, RowId row,
                                                  WeightCacheEntry& weights) {
  const FeatureStats stats = calculator_.compute_weights(rows.get(row), computed_weights_);
  for (std::size_t label = 0; label < computed_weights_.size(); ++label) {
    set_lane(weights.label_weights(), label, static_cast<float>(computed_weights_[label]));
  }
  // The id of a temporary row is reused, so its entry gets a tag that never matches.
  weights = {rows.is_temporary(row) ? ~epoch_ : epoch_, static_cast<float>(stats.norm_term),
             static_cast<float>(stats.support)};
}

// Prepares the row cache for a lookup of `feature_count` features in a pool of `row_count` rows.
void WeightCache::choose_row_indexing(std::size_t row_count, std::size_t feature_count) {
  const bool should_index_by_row =
      row_count <= max_rows_ &&
      (is_indexed_by_row_ || (row_by_slot_.size() + feature_count) * kUsedRowDivisor >= row_count);
  if (should_index_by_row != is_indexed_by_row_) {
    row_cache_ = HugePageVector<WeightCacheEntry>();
    slot_by_row_ = std::vector<std::uint32_t>();
    row_by_slot_ = std::vector<RowId>();
    is_indexed_by_row_ = should_index_by_row;
  }
  if (is_indexed_by_row_) {
    ensure_size(row_cache_, row_count * stride_);
  }
}

// Assigns slots on first use, and clears all assignments when max_rows_ slots are not enough.
[[gnu::noinline]] std::span<const WeightCacheEntry* const> WeightCache::get_weights_with_eviction(
    std::span<const RowId> rows, const RowPool& row_pool) {
  const WeightCacheEntry** const entries = ensure_size(feature_entries_, rows.size());
  std::uint32_t* const slot_indexes = ensure_size(slot_by_row_, row_pool.size());
  if (const std::size_t needed = row_by_slot_.size() + rows.size();
      needed * stride_ > row_cache_.size()) {
    const std::size_t slot_count = std::max(std::min(2 * needed, max_rows_), rows.size());
    row_cache_.reserve(slot_count * stride_);
    ensure_size(row_cache_, slot_count * stride_);
    if (needed * stride_ > row_cache_.size()) {
      row_by_slot_.clear();
    }
  }
  WeightCacheEntry* const row_cache = row_cache_.data();
  for (const RowId row : rows) {
    prefetch_entry(
        row_cache + std::min<std::size_t>(slot_indexes[row], row_by_slot_.size()) * stride_,
        stride_);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::uint32_t& slot_index = slot_indexes[rows[i]];
    const bool has_slot = slot_index < row_by_slot_.size() && row_by_slot_[slot_index] == rows[i];
    if (!has_slot) {
      slot_index = row_by_slot_.size();
      row_cache[slot_index * stride_].tag = ~epoch_;
      row_by_slot_.push_back(rows[i]);
    }
    WeightCacheEntry& weights = row_cache[slot_index * stride_];
    if (weights.tag != epoch_) {
      compute_entry(row_pool, rows[i], weights);
    }
    entries[i] = &weights;
  }
  return {entries, rows.size()};
}

std::span<const RowId> WeightCache::prefetch_row_weights(std::span<const Feature> features,
                                                         const FeatureTable& feature_table) {
  const std::size_t row_count = feature_table.rows().size();
  if (!is_indexed_by_row_ || !feature_table.is_complete() || row_count > max_rows_ ||
      row_cache_.size() < row_count * stride_) {
    return {};
  }
  RowId* const rows = prefetched_rows_.reserve_tail(features.size());
  const FeatureTable::ProbeView index = feature_table.index();
  const WeightCacheEntry* const row_cache = row_cache_.data();
  const std::size_t stride = stride_;
  for (std::size_t i = 0; i < features.size(); ++i) {
    rows[i] = index.probe(features[i].key);
    prefetch_line(row_cache + rows[i] * stride);
  }
  for (std::size_t i = 0; stride > kMaxShortStride && i < features.size(); ++i) {
    prefetch_entry(row_cache + rows[i] * stride, stride);
  }
  return {rows, features.size()};
}

std::span<const WeightCacheEntry* const> WeightCache::get_feature_weights(
    std::span<const Feature> features, FeatureTable& feature_table) {
  const std::span<const RowId> rows = feature_table.find_rows(features, row_ids_);
  const RowPool& row_pool = feature_table.rows();
  choose_row_indexing(row_pool.size(), rows.size());
  if (!is_indexed_by_row_) {
    return get_weights_with_eviction(rows, row_pool);
  }
  const WeightCacheEntry** const entries = ensure_size(feature_entries_, rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    entries[i] = &get_row_weights(rows[i], row_pool);
  }
  return {entries, rows.size()};
}

// Returns each primary feature followed by its subwords and its back-off form, and sets
// `term_counts_`.
std::span<const WeightCache::WeightedFeature> WeightCache::expand_features(
    std::span<const Feature> primaries, const TokenizedText& tokens, FeatureTable& feature_table) {
  Feature* const features = ensure_size(expanded_features_, primaries.size() * (kMaxSubwords + 2));
  std::uint8_t* const term_counts = ensure_size(term_counts_, primaries.size());
  Feature* end = features;
  for (std::size_t i = 0; i < primaries.size(); ++i) {
    const Feature& primary = primaries[i];
    Feature* const begin = end;
    *begin = primary;
    end = extract_subwords(primary, tokens, begin + 1);
    if (primary.type == FeatureType::negated_word) {
      *end++ = make_token_feature(tokens, primary.token, FeatureType::word);
    } else if (primary.type == FeatureType::word && uses_back_off_) {
      *end++ = make_token_feature(tokens, primary.token, FeatureType::negated_word);
    }
    term_counts[i] = static_cast<std::uint8_t>(end - begin);
  }
  const auto entries = get_feature_weights({features, end}, feature_table);
  WeightedFeature* const terms = ensure_size(weighted_features_, entries.size());

  // Most terms are subwords, so initializing every term as one avoids branching on the type.
  const auto set_term = [&](std::size_t i, float multiplier, bool is_primary) {
    terms[i] = {
        features[i], entries[i], multiplier,
        multiplier * entries[i]->norm_term * calculator_.get_norm_multiplier(features[i].type),
        is_primary};
  };
  const auto get_multiplier = [&](std::size_t i) {
    return get_feature_multiplier(features[i], tokens,
                                  {entries[i]->support, entries[i]->norm_term});
  };
  for (std::size_t i = 0; i < entries.size(); ++i) {
    set_term(i, kBayesParams.get_type_multiplier(features[i].type), false);
  }
  std::size_t first = 0;
  for (const std::size_t term_count : std::span(term_counts, primaries.size())) {
    const float support = entries[first]->support;
    set_term(first, get_multiplier(first), true);
    terms[first].norm_term += get_unknown_word_penalty(features[first], support);
    if (const std::size_t last = first + term_count - 1;
        last > first && is_whole_word(features[last].type)) {
      const float back_off = uses_back_off_ && entries[last]->support > 0
                                 ? kBayesParams.back_off_multiplier / (1 + support)
                                 : 0;
      set_term(last, get_multiplier(last) * back_off, false);
    }
    first += term_count;
  }
  return {terms, entries.size()};
}

// Computes an entry in `pending_entries_` for each of `missed_unigrams_`.
void WeightCache::compute_missed_unigrams(const TokenizedText& tokens,
                                          FeatureTable& feature_table) {
  const WeightedFeature* terms = expand_features(missed_unigrams_, tokens, feature_table).data();
  pending_entries_.assign(missed_unigrams_.size() * stride_, {});
  for (std::size_t i = 0; i < missed_unigrams_.size(); ++i) {
    CONNOTATION_ASSERT(terms->is_primary);
    std::array<WeightedRow, kMaxSubwords + 2> rows;
    Float4 first_vector{};
    float norm_term = 0;
    float support = 0;
    const std::size_t term_count = term_counts_[i];
    for (std::size_t j = 0; j < term_count; ++j, ++terms) {
      norm_term += terms->norm_term;
      support += terms->weights->support * static_cast<float>(is_whole_word(terms->feature.type));
      first_vector += terms->weights->label_weights()[0] * terms->multiplier;
      rows[j] = {terms->weights->label_weights() + 1, terms->multiplier};
    }
    WeightCacheEntry& sum = pending_entries_[i * stride_];
    sum = {missed_unigrams_[i].key ^ epoch_, norm_term, support};
    sum.label_weights()[0] = first_vector;
    if (vector_count() > 1) {
      add_weighted_rows({rows.data(), term_count}, {sum.label_weights() + 1, vector_count() - 1});
    }
    unigram_entries_[missed_indexes_[i]] = &sum;
  }
}

// Rehashes for a load factor of at most 1/2. Rehashing a large table stalls a scan, so it grows
// by kFastGrowthFactor up to a size in proportion to the model's `feature_count`.
void WeightCache::grow_word_cache(std::size_t feature_count) {
  const std::size_t expected_slot_count =
      std::min(kFastGrowthFactor * word_slot_count_, feature_count / kFeaturesPerWordSlot);
  const std::size_t slot_count = std::min(
      std::bit_ceil(std::max({2 * inserted_word_count_, expected_slot_count, kMinWordSlots})),
      max_word_slots_);
  const WordCacheView old_slots = get_word_cache();
  const HugePageVector<WeightCacheEntry> old_entries =
      std::exchange(word_cache_, HugePageVector<WeightCacheEntry>(slot_count * stride_));
  word_slot_count_ = slot_count;
  if (!old_entries.empty()) {
    get_word_cache().insert_all(old_slots, epoch_);
  }
}

void WeightCache::insert_pending_entries(const FeatureTable& feature_table) {
  inserted_word_count_ += pending_entries_.size() / stride_;
  if (word_slot_count_ == 0 ||
      (2 * inserted_word_count_ > word_slot_count_ && word_slot_count_ < max_word_slots_)) {
    grow_word_cache(feature_table.size());
  }
  for (std::size_t offset = 0; offset < pending_entries_.size(); offset += stride_) {
    const std::uint64_t key = pending_entries_[offset].tag ^ epoch_;
    std::copy_n(&pending_entries_[offset], stride_, get_word_cache().find(key, epoch_));
  }
  pending_entries_.clear();
}

std::span<const WeightCacheEntry* const> WeightCache::get_unigram_weights(
    std::span<const Feature> unigrams, const TokenizedText& tokens, FeatureTable& feature_table) {
  if (word_slot_count_ == 0 || !pending_entries_.empty()) {
    insert_pending_entries(feature_table);
  }
  const WeightCacheEntry** const entries = ensure_size(unigram_entries_, unigrams.size());
  std::uint32_t* const missed_indexes = ensure_size(missed_indexes_, unigrams.size());
  std::size_t miss_count = 0;
  const WordCacheView slots = get_word_cache();
  const std::uint64_t epoch = epoch_;
  for (std::uint32_t i = 0; i < unigrams.size(); ++i) {
    const std::uint64_t key = unigrams[i].key;
    const WeightCacheEntry* const slot = slots.find(key, epoch);
    const bool missed = slot->tag != (key ^ epoch);
    entries[i] = slot;
    missed_indexes[miss_count] = i;
    miss_count += missed ? 1 : 0;
  }
  for (std::size_t i = 0; stride_ > kMaxShortStride && i < unigrams.size(); ++i) {
    prefetch_entry(entries[i], stride_);
  }
  if (miss_count > 0) {
    missed_unigrams_.resize(miss_count);
    std::transform(missed_indexes, missed_indexes + miss_count, missed_unigrams_.begin(),
                   [&](std::uint32_t i) { return unigrams[i]; });
    compute_missed_unigrams(tokens, feature_table);
  }
  return {entries, unigrams.size()};
}

}  // namespace connotation
