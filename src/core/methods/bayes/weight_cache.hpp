// Memoizes WeightCalculator at two levels:
//
//   row cache   the weights of each RowId. Rows are interned, so features with equal counts
//               share an entry.
//   word cache  for each unigram key, the weighted sum over the unigram, its subwords and its
//               back-off form, so that a cached word costs one lookup. A lossy hash table.
//
// Entries are computed lazily and tagged with an epoch. update() starts a new epoch, which
// invalidates all of them in constant time. The caches grow with the entries in use, up to a limit,
// so a model that scores few texts takes little memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/common/float4.hpp"
#include "core/common/huge_page_allocator.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/pod_buffer.hpp"
#include "core/features/bayes_features.hpp"
#include "core/methods/bayes/weight_calculator.hpp"
#include "core/methods/bayes/word_cache.hpp"
#include "core/model/feature_table.hpp"
#include "core/model/label_set.hpp"

namespace connotation {

// Features are processed in batches, which bounds memory use and float rounding error.
inline constexpr std::size_t kFeatureBatchSize = 1024;

// Every call must pass the same FeatureTable.
class WeightCache {
 public:
  explicit WeightCache(const LabelSet& labels, std::size_t max_row_cache_bytes = 128 << 20);

  void update(const Totals& totals);

  // Limits the further growth of the two caches to `bytes` in all.
  void set_memory_limit(std::size_t bytes);

  // One term of a text's scores.
  struct WeightedFeature {
    Feature feature;
    const WeightCacheEntry* weights;
    float multiplier;
    float norm_term;  // already multiplied by `multiplier`
    bool is_primary;  // false for a subword or back-off form of the preceding primary feature
  };

  // Returns one entry per feature. The result is valid until the next call of any lookup function.
  std::span<const WeightCacheEntry* const> get_feature_weights(std::span<const Feature> features,
                                                               FeatureTable& feature_table);

  const WeightCacheEntry& get_key_weights(std::uint64_t key, FeatureTable& feature_table) {
    const Feature feature{key};
    return *get_feature_weights({&feature, 1}, feature_table).front();
  }

  // Returns, for each unigram, the weighted sum over it and the features derived from it. The
  // result is valid until the next call of this function.
  std::span<const WeightCacheEntry* const> get_unigram_weights(std::span<const Feature> unigrams,
                                                               const TokenizedText& tokens,
                                                               FeatureTable& feature_table);

  // The prefetch phase of a faster get_feature_weights(): returns the RowId of each feature, and
  // prefetches its entry. The result is valid until the next call, and empty unless the table is
  // complete and the row cache has an entry for each row.
  std::span<const RowId> prefetch_row_weights(std::span<const Feature> features,
                                              const FeatureTable& feature_table);

  // The lookup phase. `row` must be a result of prefetch_row_weights().
  const WeightCacheEntry& get_row_weights(RowId row, const RowPool& rows) {
    WeightCacheEntry& weights = row_cache_[row * stride_];
    if (weights.tag != epoch_) [[unlikely]] {
      compute_entry(rows, row, weights);
    }
    return weights;
  }

  // Calls `visit` with batches of the individual terms of a text, bypassing the word cache.
  template <typename Visit>
  void visit_weighted_features(const TextFeatures& text_features, const TokenizedText& tokens,
                               FeatureTable& feature_table, Visit&& visit) {
    for (std::span<const Feature> features :
         {text_features.unigrams, text_features.boundary_bigrams, text_features.bigrams}) {
      while (!features.empty()) {
        check_interrupt();
        visit(expand_features(take_batch(features, kFeatureBatchSize), tokens, feature_table));
      }
    }
  }

  [[nodiscard]] WordCacheView get_word_cache() {
    // Before the table is allocated, every key maps to the null pointer.
    return {word_cache_.data(), std::max<std::size_t>(word_slot_count_, 1),
            stride_ * sizeof(WeightCacheEntry)};
  }

  [[nodiscard]] const WeightCalculator& calculator() const { return calculator_; }
  [[nodiscard]] std::size_t vector_count() const { return stride_ - 1; }
  [[nodiscard]] std::size_t word_slot_count() const { return word_slot_count_; }
  [[nodiscard]] std::size_t get_memory_bytes() const;

 private:
  std::span<const WeightedFeature> expand_features(std::span<const Feature> primaries,
                                                   const TokenizedText& tokens,
                                                   FeatureTable& feature_table);
  void choose_row_indexing(std::size_t row_count, std::size_t feature_count);
  std::span<const WeightCacheEntry* const> get_weights_with_eviction(std::span<const RowId> rows,
                                                                     const RowPool& row_pool);
  void compute_entry(const RowPool& rows, RowId row, WeightCacheEntry& weights);
  void compute_missed_unigrams(const TokenizedText& tokens, FeatureTable& feature_table);
  void grow_word_cache(std::size_t feature_count);
  void insert_pending_entries(const FeatureTable& feature_table);

  std::size_t stride_;  // size of an entry, in units of sizeof(WeightCacheEntry)
  std::size_t max_rows_;
  std::size_t max_word_slots_;
  bool uses_back_off_;  // whether a word's plain and negated forms back off to each other
  WeightCalculator calculator_;
  std::uint64_t epoch_ = 0;
  HugePageVector<WeightCacheEntry> row_cache_;
  bool is_indexed_by_row_ = false;  // otherwise the next two assign the slots of row_cache_
  std::vector<std::uint32_t> slot_by_row_;
  std::vector<RowId> row_by_slot_;
  HugePageVector<WeightCacheEntry> word_cache_;
  std::size_t word_slot_count_ = 0;
  std::size_t inserted_word_count_ = 0;  // in this epoch

  // Scratch buffers.
  std::vector<double> computed_weights_;
  PodBuffer<RowId> row_ids_;
  PodBuffer<RowId> prefetched_rows_;
  std::vector<const WeightCacheEntry*> feature_entries_;
  std::vector<const WeightCacheEntry*> unigram_entries_;
  std::vector<Feature> missed_unigrams_;
  std::vector<std::uint32_t> missed_indexes_;
  std::vector<Feature> expanded_features_;
  std::vector<std::uint8_t> term_counts_;  // of each primary feature in expanded_features_
  std::vector<WeightedFeature> weighted_features_;
  // Entries for the latest misses. The next call inserts them, so that they cannot evict an entry
  // that the caller still points to.
  std::vector<WeightCacheEntry> pending_entries_;
};

}  // namespace connotation
