// The embedding term of a fitted model's scores, summed over the pieces of a text's distinct words:
//
//   score[label] = sum(multiplier * weight[label]) / sqrt(sum(multiplier * norm^2) + constant)
//
// That equals a linear function of the normalized sum of the pieces' vectors, but needs no vectors.
// The sums of each word are cached, so a word usually costs one lookup.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/common/float4.hpp"
#include "core/common/huge_page_allocator.hpp"
#include "core/common/pod_buffer.hpp"
#include "core/features/feature.hpp"
#include "core/methods/bayes/word_cache.hpp"
#include "core/model/explanation.hpp"
#include "core/model/feature_table.hpp"
#include "core/model/label_set.hpp"
#include "core/text/token.hpp"

namespace connotation {

// Returns the multiplier of a text's summed weights, given the sum of its squared norms.
float get_embedding_scale(float squared_norm);

// Returns the labels that negate_embedding_weights() exchanges. Without them, a negated word is
// scored as the plain word.
std::optional<PolarLabels> find_negation_labels(const LabelSet& labels);

// Converts the `weights` of a word to those of the negated word.
void negate_embedding_weights(PolarLabels labels, std::span<Float4> weights);

class EmbeddingScorer {
 public:
  explicit EmbeddingScorer(const LabelSet& labels);

  // Invalidates the cache. `retention` multiplies every weight. FitParameters defines
  // `unknown_word_rate`.
  void update(double retention, double unknown_word_rate);

  // Replaces the `retention` of update(), and keeps the cache.
  void set_retention(float retention) { retention_ = retention; }

  // Grows the cache to `slot_count` words, a power of two.
  void reserve(std::size_t slot_count);

  void prefetch(std::span<const Feature> unigrams);

  // Adds the term of `unigrams` to `scores`, and multiplies them by novelty_factor().
  // `position_multipliers` is null if all are 1. Returns false if no word has a piece. reserve()
  // must have been called.
  bool add_scores(std::span<const Feature> unigrams, const TokenizedText& tokens,
                  const float* position_multipliers, FeatureTable& feature_table,
                  std::span<double> scores);

  // At most 1, and lower if the last text had unusually many unknown words.
  [[nodiscard]] float novelty_factor() const { return novelty_factor_; }

  // Decomposes the term of the last add_scores(), which must have had the same arguments.
  void add_contributions(std::span<const Feature> unigrams, const TokenizedText& tokens,
                         const float* position_multipliers, FeatureTable& feature_table,
                         Explanation& explanation);

 private:
  [[nodiscard]] WordCacheView get_cache() {
    return {cache_.data(), std::max<std::size_t>(slot_count_, 1),
            (1 + sum_.size()) * sizeof(WeightCacheEntry)};
  }

  float sum_weights(std::span<const Feature> unigrams, const TokenizedText& tokens,
                    const float* position_multipliers, FeatureTable& feature_table);
  void compute_entry(const Feature& unigram, const TokenizedText& tokens,
                     FeatureTable& feature_table, WeightCacheEntry& entry);

  std::size_t label_count_;
  std::optional<PolarLabels> negation_labels_;
  float retention_ = 1;
  float tolerated_unknown_rate_ = 1;
  std::uint64_t epoch_ = 0;
  // In an entry, norm_term is the sum of the squared norms of a word's pieces, and support is 1
  // for a word that the model does not otherwise know.
  HugePageVector<WeightCacheEntry> cache_;
  std::size_t slot_count_ = 0;

  // State of the current text.
  std::vector<Float4> sum_;
  float unknown_word_count_ = 0;
  float novelty_factor_ = 1;
  float scale_ = 0;
  PodBuffer<RowId> row_ids_;
};

}  // namespace connotation
