// Memoizes RowDecoder, and sums the weights of a text's terms.
//
// A bigram's weights are cached by RowId. A unigram's are cached by key, summed over its
// UnigramTerms, so that a cached word costs one lookup. With many labels most weights are 0, and
// only the others are kept. When the cache exceeds its memory limit, it is emptied.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/common/float4.hpp"
#include "core/common/huge_page_allocator.hpp"
#include "core/common/pod_buffer.hpp"
#include "core/features/bayes_features.hpp"
#include "core/methods/bayes/word_cache.hpp"
#include "core/methods/multi_label/row_decoder.hpp"
#include "core/model/feature_table.hpp"

namespace connotation {

// Every call must pass the same FeatureTable.
class TermCache {
 public:
  explicit TermCache(std::size_t label_count);

  // Takes time in proportion to the number of labels.
  void update(const Totals& totals);

  struct TextSums {
    double squared_multiplier_sum = 0;
    bool has_known_word = false;
    float fitted_term_count = 0;  // the unigram terms that are in the fit
    float faded_term_count = 0;   // the sum of 1 minus their retentions

    [[nodiscard]] float get_mean_retention() const {
      return faded_term_count > 0 ? std::max(1 - faded_term_count / fitted_term_count, 0.0F) : 1;
    }
  };

  // Adds the weights of each term, times its multiplier, to `sum`, which has a lane per label.
  TextSums add_text(const TextFeatures& features, const TokenizedText& tokens,
                    FeatureTable& feature_table, std::span<Float4> sum);

  // For prefetching. The view is valid until the next call of add_text().
  [[nodiscard]] WordCacheView get_word_slots() {
    return {&words_.front().header, words_.size(), sizeof(WordEntry)};
  }

  [[nodiscard]] RowDecoder& decoder() { return decoder_; }
  [[nodiscard]] const RowDecoder& decoder() const { return decoder_; }
  [[nodiscard]] std::size_t get_memory_bytes() const;
  void set_memory_limit(std::size_t bytes);

 private:
  struct SparseWeight {
    LabelId label;
    float weight;
  };

  // A range of `sparse_weights_` or, if `sparse_count` is kDense, a row of `dense_weights_`.
  struct WeightsRef {
    static constexpr std::uint16_t kDense = 0xffff;

    std::uint32_t offset;
    std::uint16_t sparse_count;
    std::uint16_t generation;  // in `rows_`, the entry is valid if this is `generation_`
  };

  // In `header`, norm_term is the sum of the squared multipliers, and support is positive for a
  // known word.
  struct WordEntry {
    WeightCacheEntry header;
    WeightsRef weights;
    float fitted_term_count;  // this and the next are as in TextSums
    float faded_term_count;
  };

  void clear();
  std::span<float> reset_scratch_weights();
  WeightsRef store_scratch_weights();
  WeightsRef compute_bigram(RowId row, const RowPool& rows);
  void grow_words();
  void prefetch_weights(WeightsRef weights) const;
  WordEntry compute_unigram(const Feature& unigram, const TokenizedText& tokens,
                            FeatureTable& feature_table);
  void find_bigrams(std::span<const Feature> bigrams, FeatureTable& feature_table);
  void find_unigrams(std::span<const Feature> unigrams, const TokenizedText& tokens,
                     FeatureTable& feature_table, TextSums& sums);
  void add_batch(std::span<Float4> sum);

  RowDecoder decoder_;
  std::size_t label_count_;
  std::size_t max_bytes_;
  std::uint16_t generation_ = 0;
  HugePageVector<WeightsRef> rows_;  // by RowId
  HugePageVector<WordEntry> words_;
  std::size_t word_count_ = 0;            // computed since `words_` was emptied
  std::uint64_t epoch_ = 0;               // of `words_`, as in WeightCache
  HugePageVector<Float4> dense_weights_;  // the first row is all zeros
  HugePageVector<SparseWeight> sparse_weights_;

  // Scratch buffers.
  std::vector<Float4> scratch_weights_;
  PodBuffer<WeightsRef> batch_;
  PodBuffer<WeightedRow> dense_rows_;
  PodBuffer<RowId> row_ids_;
};

}  // namespace connotation
