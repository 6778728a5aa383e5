#include "core/methods/bayes/embedding_scorer.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "core/common/interrupt.hpp"
#include "core/common/prefetch.hpp"
#include "core/embeddings/wordpiece.hpp"
#include "core/methods/bayes/embedding_row.hpp"
#include "core/methods/bayes/hyperparameters.hpp"

namespace connotation {

float get_embedding_scale(float squared_norm) {
  return 1 / std::sqrt(squared_norm + kBayesParams.embedding_norm_term);
}

std::optional<PolarLabels> find_negation_labels(const LabelSet& labels) {
  return labels.positive() && labels.negative()
             ? std::optional(
                   PolarLabels{.positive = *labels.positive(), .negative = *labels.negative()})
             : std::nullopt;
}

void negate_embedding_weights(PolarLabels labels, std::span<Float4> weights) {
  const float positive_weight = get_lane(weights.data(), labels.positive);
  set_lane(weights.data(), labels.positive, get_lane(weights.data(), labels.negative));
  set_lane(weights.data(), labels.negative, positive_weight);
  for (Float4& vector : weights) {
    vector *= kBayesParams.negated_embedding_multiplier;
  }
}

EmbeddingScorer::EmbeddingScorer(const LabelSet& labels)
    : label_count_(labels.size()),
      negation_labels_(find_negation_labels(labels)),
      sum_(get_vector_count(labels.size())) {}

void EmbeddingScorer::update(double retention, double unknown_word_rate) {
  tolerated_unknown_rate_ = kBayesParams.novelty_tolerance * static_cast<float>(unknown_word_rate);
  retention_ = static_cast<float>(retention);
  epoch_ += kEpochStep;
}

void EmbeddingScorer::reserve(std::size_t slot_count) {
  if (slot_count > slot_count_) {
    cache_ = HugePageVector<WeightCacheEntry>(slot_count * (1 + sum_.size()));
    slot_count_ = slot_count;
  }
}

void EmbeddingScorer::prefetch(std::span<const Feature> unigrams) {
  const WordCacheView cache = get_cache();
  for (const Feature& unigram : unigrams) {
    prefetch_line(cache.get_home_slot(unigram.key));
  }
}

[[gnu::noinline]] void EmbeddingScorer::compute_entry(const Feature& unigram,
                                                      const TokenizedText& tokens,
                                                      FeatureTable& feature_table,
                                                      WeightCacheEntry& entry) {
  const std::span<Float4> weights(entry.label_weights(), sum_.size());
  std::fill(weights.begin(), weights.end(), Float4{});
  entry = {};  // untagged until it is complete, because reading a row can throw
  if (is_whole_word(unigram.type)) {
    check_interrupt();
    // A row is valid only until the next lookup, so a match is its key.
    const auto find_row = [&](std::uint64_t key) {
      const Feature feature{key};
      const RowId row_id = feature_table.find_rows({&feature, 1}, row_ids_).front();
      return feature_table.rows().get(row_id);
    };
    const auto is_unknown = [&](FeatureType type) {
      return find_row(make_token_feature(tokens, unigram.token, type).key).empty();
    };
    entry.support = is_unknown(FeatureType::word) && is_unknown(FeatureType::negated_word) ? 1 : 0;
    split_word(
        tokens.text(tokens.list[unigram.token]),
        [&](std::string_view piece) {
          const std::uint64_t key = compute_embedding_key(piece);
          return find_row(key).empty() ? std::nullopt : std::optional(key);
        },
        [&](std::uint64_t key) {
          entry.norm_term += add_embedding_row(find_row(key), weights.data(), label_count_);
        });
  }
  if (unigram.type == FeatureType::negated_word && negation_labels_) {
    negate_embedding_weights(*negation_labels_, weights);
  }
  entry.tag = unigram.key ^ epoch_;
}

// Sets `sum_` and `unknown_word_count_`, and returns the sum of the squared norms. The words are
// added one at a time, so rounding does not depend on which of them are cached.
float EmbeddingScorer::sum_weights(std::span<const Feature> unigrams, const TokenizedText& tokens,
                                   const float* position_multipliers, FeatureTable& feature_table) {
  const WordCacheView cache = get_cache();
  const std::uint64_t epoch = epoch_;
  const std::span<Float4> sum(sum_);
  float squared_norm = 0;
  float unknown_word_count = 0;
  Float4 first_vector{};  // usually the only vector, so keep it in a register
  std::fill(sum.begin() + 1, sum.end(), Float4{});
  for (const Feature& unigram : unigrams) {
    WeightCacheEntry* const entry = cache.find(unigram.key, epoch);
    if (entry->tag != (unigram.key ^ epoch)) [[unlikely]] {
      compute_entry(unigram, tokens, feature_table, *entry);
    }
    const float multiplier =
        position_multipliers != nullptr ? position_multipliers[unigram.token] : 1;
    const Float4* const weights = entry->label_weights();
    first_vector += weights[0] * multiplier;
    for (std::size_t i = 1; i < sum.size(); ++i) {
      sum[i] += weights[i] * multiplier;
    }
    squared_norm += entry->norm_term * multiplier;
    unknown_word_count += entry->support;
  }
  sum[0] = first_vector;
  unknown_word_count_ = unknown_word_count;
  return squared_norm;
}

bool EmbeddingScorer::add_scores(std::span<const Feature> unigrams, const TokenizedText& tokens,
                                 const float* position_multipliers, FeatureTable& feature_table,
                                 std::span<double> scores) {
  const float squared_norm = sum_weights(unigrams, tokens, position_multipliers, feature_table);
  const float excess_rate =
      unknown_word_count_ / static_cast<float>(unigrams.size()) - tolerated_unknown_rate_;
  novelty_factor_ = 1 / std::sqrt(1 + kBayesParams.novelty_penalty * std::max(excess_rate, 0.0F));
  scale_ = novelty_factor_ * retention_ * get_embedding_scale(squared_norm);
  for (std::size_t label = 0; label < scores.size(); ++label) {
    scores[label] = scores[label] * novelty_factor_ + get_lane(sum_.data(), label) * scale_;
  }
  return squared_norm > 0;
}

void EmbeddingScorer::add_contributions(std::span<const Feature> unigrams,
                                        const TokenizedText& tokens,
                                        const float* position_multipliers,
                                        FeatureTable& feature_table, Explanation& explanation) {
  for (const Feature& unigram : unigrams) {
    if (sum_weights({&unigram, 1}, tokens, position_multipliers, feature_table) == 0) {
      continue;
    }
    const bool is_negated = unigram.type == FeatureType::negated_word && negation_labels_;
    for (LabelId label = 0; label < label_count_; ++label) {
      explanation.add(tokens.text(tokens.list[unigram.token]),
                      is_negated ? "negated embedding" : "embedding", label,
                      get_lane(sum_.data(), label) * scale_);
    }
  }
}

}  // namespace connotation
