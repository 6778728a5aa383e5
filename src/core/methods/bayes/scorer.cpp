// The default method: naive Bayes log-odds over unigrams, bigrams and subwords, normalized by a
// smoothed L2 norm.
//
//   score[label] = sum(multiplier * weight[label]) * scale(sum(multiplier * norm_term))
//                  + prior[label]
//
// WeightCalculator has the formulas, WeightCache memoizes them, and NegationRule adds polarity
// terms. EmbeddingScorer adds a term if a fit used embeddings. This file sums over a text.
// docs/bayes.md describes the whole.
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/common/float4.hpp"
#include "core/common/prefetch.hpp"
#include "core/common/ranges.hpp"
#include "core/features/bayes_features.hpp"
#include "core/methods/bayes/embedding_scorer.hpp"
#include "core/methods/bayes/hyperparameters.hpp"
#include "core/methods/bayes/negation_rule.hpp"
#include "core/methods/bayes/self_trained_words.hpp"
#include "core/methods/bayes/weight_cache.hpp"
#include "core/methods/bayes/weight_calculator.hpp"
#include "core/methods/registry.hpp"

namespace connotation {
namespace {

constexpr float kBigramMultiplier = kBayesParams.get_type_multiplier(FeatureType::bigram);

// The type of an idiom's contribution to an Explanation.
constexpr std::string_view kIdiomType = "idiom";

std::string join_tokens(TokenRange range, const TokenizedText& tokens) {
  std::string text;
  for (std::uint32_t i = range.begin; i < range.end; ++i) {
    text.append(i > range.begin ? " " : "").append(tokens.text(tokens.list[i]));
  }
  return text;
}

class BayesScorer final : public Scorer {
 public:
  BayesScorer(const LabelSet& labels, const LanguageConfig& language)
      : weight_cache_(labels),
        negation_rule_(labels, language, weight_cache_),
        embedding_scorer_(labels),
        sum_(weight_cache_.vector_count()) {}

  void update(const Totals& totals) override {
    weight_cache_.update(totals);
    negation_rule_.update(totals);
    is_self_trained_ = totals.fit_summary.unlabelled_text_count > 0 &&
                       weight_cache_.calculator().parameter_retention() > 0;
    has_embeddings_ = !totals.embedding_set_name.empty();
    if (has_embeddings_) {
      embedding_scorer_.update(weight_cache_.calculator().parameter_retention(),
                               FitParameters::from_totals(totals).unknown_word_rate.value_or(1));
    }
  }

  bool score(const TokenizedText& tokens, FeatureTable& feature_table, ScoringState& state,
             std::span<double> scores, Explanation* explanation) override {
    const TextFeatures features = extract_text_features(
        tokens, state.features,
        [index = feature_table.index()](std::uint64_t key) { index.prefetch(key); },
        [word_cache = weight_cache_.get_word_cache()](std::uint64_t key) {
          prefetch_line(word_cache.get_home_slot(key));
        });
    if (has_embeddings_) {
      embedding_scorer_.prefetch(features.unigrams);
    }
    sum_[0] = Float4{};  // usually the only vector, so avoid a call to memset
    std::fill(sum_.begin() + 1, sum_.end(), Float4{});
    norm_term_sum_ = 0;
    polarity_terms_ = {};

    // In most short texts every position multiplier is 1, which has a faster instantiation.
    const bool has_uniform_positions =
        !negation_rule_.find_scopes(tokens) && !tokens.has_shifter && explanation == nullptr;
    bool has_known_word =
        has_uniform_positions
            ? add_features(features, tokens, feature_table, [](const Feature&) { return 1.0F; })
            : add_features_by_position(features, tokens, feature_table, state);

    const double scale = weight_cache_.calculator().get_score_scale(norm_term_sum_);
    const auto* const sums = reinterpret_cast<const float*>(sum_.data());
    const std::span<const double> priors = weight_cache_.calculator().priors();
    std::transform(priors.begin(), priors.end(), sums, scores.begin(),
                   [scale](double prior, float sum) { return sum * scale + prior; });
    for (const PolarityTerm& term : polarity_terms_) {
      scores[negation_rule_.positive()] += term.weight * scale;
      scores[negation_rule_.negative()] -= term.weight * scale;
    }
    if (has_embeddings_) {
      has_known_word |= add_embedding_scores(
          features.unigrams, tokens, has_uniform_positions ? nullptr : position_multipliers_.data(),
          feature_table, scores, explanation);
    }
    if (!has_known_word && is_self_trained_) {
      has_known_word = has_self_trained_word(features.unigrams, feature_table, state.row_ids);
    }
    if (has_known_word && explanation != nullptr) {
      add_contributions(features, tokens, feature_table, scale, scores.size(), *explanation);
    }
    return has_known_word;
  }

  void compute_weights(SparseRow row, std::span<double> weights) override {
    weight_cache_.calculator().compute_weights(row, weights);
  }

  // The embedding cache is as large as the word cache.
  void set_memory_limit(std::size_t bytes) override {
    weight_cache_.set_memory_limit(has_embeddings_ ? bytes - bytes / 3 : bytes);
  }

  [[nodiscard]] std::size_t estimate_memory(const FeatureTable& /*feature_table*/) const override {
    const std::size_t embedding_slot_count = has_embeddings_ ? weight_cache_.word_slot_count() : 0;
    return sizeof *this + weight_cache_.get_memory_bytes() +
           embedding_slot_count * (1 + sum_.size()) * sizeof(WeightCacheEntry);
  }

 private:
  bool add_features_by_position(const TextFeatures& features, const TokenizedText& tokens,
                                FeatureTable& feature_table, ScoringState& state) {
    position_multipliers_ = compute_position_multipliers(tokens, state.position_multipliers);
    polarity_terms_ = negation_rule_.apply(tokens, feature_table, position_multipliers_);
    for (const PolarityTerm& term : polarity_terms_) {
      norm_term_sum_ += term.norm_term;
    }
    return add_features(features, tokens, feature_table,
                        [multipliers = position_multipliers_.data()](const Feature& feature) {
                          return multipliers[feature.token];
                        });
  }

  // Adds the features of a text to `sum_` and `norm_term_sum_`. Returns false if the text has no
  // known word.
  template <typename GetPositionMultiplier>
  bool add_features(const TextFeatures& features, const TokenizedText& tokens,
                    FeatureTable& feature_table, GetPositionMultiplier get_position_multiplier) {
    // In a text of one batch, the bigrams' entries are prefetched during the unigrams' lookup.
    const std::span<const Feature> all_bigrams = get_all_bigrams(features);
    const std::span<const RowId> rows =
        all_bigrams.size() <= kFeatureBatchSize
            ? weight_cache_.prefetch_row_weights(all_bigrams, feature_table)
            : std::span<const RowId>();
    std::span<const Feature> remaining_unigrams = features.unigrams;
    std::span<const Feature> unigrams = take_batch(remaining_unigrams, kFeatureBatchSize);
    auto words = weight_cache_.get_unigram_weights(unigrams, tokens, feature_table);

    // The order of the additions decides the rounding, which must not change for a stored model.
    const auto get_position_factor = [&](const Feature& feature, const WeightCacheEntry&) {
      return get_position_multiplier(feature);
    };
    const std::size_t boundary_count = rows.empty() ? 0 : features.boundary_bigrams.size();
    add_bigrams(features.bigrams, rows.subspan(boundary_count), feature_table, get_position_factor);
    add_bigrams(features.boundary_bigrams, rows.first(boundary_count), feature_table,
                [&](const Feature& bigram, const WeightCacheEntry& weights) {
                  return get_position_multiplier(bigram) *
                         get_common_feature_shrinkage(weights.support);
                });
    float word_support = 0;
    while (true) {
      word_support += accumulate(
          unigrams, 1, [&](std::size_t i) -> auto& { return *words[i]; }, get_position_factor);
      if (remaining_unigrams.empty()) {
        break;
      }
      check_interrupt();
      unigrams = take_batch(remaining_unigrams, kFeatureBatchSize);
      words = weight_cache_.get_unigram_weights(unigrams, tokens, feature_table);
    }
    // A flipped word is known, even if attenuation has removed its support.
    return word_support > 0 || std::any_of(polarity_terms_.begin(), polarity_terms_.end(),
                                           [](const PolarityTerm& term) { return !term.is_idiom; });
  }

  // `rows` is empty, or the result of prefetch_row_weights() for `bigrams`.
  template <typename GetFactor>
  void add_bigrams(std::span<const Feature> bigrams, std::span<const RowId> rows,
                   FeatureTable& feature_table, GetFactor get_factor) {
    if (!rows.empty()) {
      accumulate(
          bigrams, kBigramMultiplier,
          [&](std::size_t i) -> auto& {
            return weight_cache_.get_row_weights(rows[i], feature_table.rows());
          },
          get_factor);
      return;
    }
    while (!bigrams.empty()) {
      check_interrupt();
      const std::span<const Feature> batch = take_batch(bigrams, kFeatureBatchSize);
      const auto entries = weight_cache_.get_feature_weights(batch, feature_table);
      accumulate(
          batch, kBigramMultiplier, [&](std::size_t i) -> auto& { return *entries[i]; },
          get_factor);
    }
  }

  // Adds get_entry(i) times `multiplier` and get_factor(features[i], entry) for each feature.
  // Returns the sum of their supports, each times its factor.
  template <typename GetEntry, typename GetFactor>
  float accumulate(std::span<const Feature> features, float multiplier, GetEntry get_entry,
                   GetFactor get_factor) {
    using Float2 = float __attribute__((vector_size(2 * sizeof(float))));
    Float4 first_vector{};
    Float2 stats{};  // {norm term, support}
    const auto add_feature = [&](std::size_t i) {
      const WeightCacheEntry& weights = get_entry(i);
      const float factor = get_factor(features[i], weights);
      first_vector += weights.label_weights()[0] * factor;
      stats += Float2{weights.norm_term, weights.support} * factor;
      return WeightedRow{weights.label_weights() + 1, multiplier * factor};
    };
    if (sum_.size() == 1) {
      for (std::size_t i = 0; i < features.size(); ++i) {
        add_feature(i);
      }
    } else {
      WeightedRow* const rows = weighted_rows_.reserve_tail(features.size());
      for (std::size_t i = 0; i < features.size(); ++i) {
        rows[i] = add_feature(i);
      }
      add_weighted_rows({rows, features.size()}, std::span(sum_).subspan(1));
    }
    sum_[0] += first_vector * multiplier;
    norm_term_sum_ += stats[0] * multiplier;
    return stats[1];
  }

  // Returns false if the embeddings know no word of the text.
  bool add_embedding_scores(std::span<const Feature> unigrams, const TokenizedText& tokens,
                            const float* position_multipliers, FeatureTable& feature_table,
                            std::span<double> scores, Explanation* explanation) {
    if (!polarity_terms_.empty()) {
      unigrams = negate_flipped_words(unigrams, tokens);
    }
    embedding_scorer_.reserve(weight_cache_.get_word_cache().slot_count);
    const bool has_piece =
        embedding_scorer_.add_scores(unigrams, tokens, position_multipliers, feature_table, scores);
    if (explanation != nullptr) {
      embedding_scorer_.add_contributions(unigrams, tokens, position_multipliers, feature_table,
                                          *explanation);
    }
    return has_piece;
  }

  // The negation rule can flip a word outside kNegationWindow, whose embedding would oppose it.
  std::span<const Feature> negate_flipped_words(std::span<const Feature> unigrams,
                                                const TokenizedText& tokens) {
    negated_unigrams_.assign(unigrams.begin(), unigrams.end());
    for (const PolarityTerm& term : polarity_terms_) {
      if (const auto word = ranges::find(negated_unigrams_, term.tokens.begin, &Feature::token);
          !term.is_idiom && word != negated_unigrams_.end()) {
        *word = make_token_feature(tokens, word->token, FeatureType::negated_word);
      }
    }
    return negated_unigrams_;
  }

  void add_contributions(const TextFeatures& features, const TokenizedText& tokens,
                         FeatureTable& feature_table, double scale, std::size_t label_count,
                         Explanation& explanation) {
    const double novelty_factor = has_embeddings_ ? embedding_scorer_.novelty_factor() : 1;
    scale *= novelty_factor;
    const auto add_contribution = [&](const WeightCache::WeightedFeature& weighted) {
      const double factor =
          scale * weighted.multiplier * position_multipliers_[weighted.feature.token];
      const auto* const weights = reinterpret_cast<const float*>(weighted.weights->label_weights());
      // A feature without support can have self-trained weights.
      const bool is_known =
          weighted.weights->support > 0 ||
          ranges::any_of(std::span(weights, label_count), [](float weight) { return weight != 0; });
      if (!is_known || factor == 0) {
        return;
      }
      const std::string feature_text = format_feature(weighted.feature, tokens);
      for (LabelId label = 0; label < label_count; ++label) {
        explanation.add(feature_text, get_feature_type_name(weighted.feature.type), label,
                        weights[label] * factor);
      }
    };
    weight_cache_.visit_weighted_features(
        features, tokens, feature_table, [&](std::span<const WeightCache::WeightedFeature> batch) {
          std::for_each(batch.begin(), batch.end(), add_contribution);
        });
    for (const PolarityTerm& term : polarity_terms_) {
      const std::string phrase = join_tokens(term.tokens, tokens);
      const std::string_view type = term.is_idiom ? kIdiomType : Explanation::kReversed;
      explanation.add(phrase, type, negation_rule_.positive(), term.weight * scale);
      explanation.add(phrase, type, negation_rule_.negative(), -term.weight * scale);
    }
    for (LabelId label = 0; label < label_count; ++label) {
      explanation.add_prior(label, novelty_factor * weight_cache_.calculator().prior(label));
    }
  }

  WeightCache weight_cache_;
  NegationRule negation_rule_;
  EmbeddingScorer embedding_scorer_;
  bool has_embeddings_ = false;
  bool is_self_trained_ = false;

  // State of the current text.
  double norm_term_sum_ = 0;
  std::span<float> position_multipliers_;
  std::vector<Float4> sum_;
  PodBuffer<WeightedRow> weighted_rows_;
  std::span<const PolarityTerm> polarity_terms_;
  std::vector<Feature> negated_unigrams_;
};

}  // namespace

const Method kBayes{.name = "bayes",
                    .extract_features = extract_bayes_features,
                    .make_scorer = make_scorer<BayesScorer>,
                    .compute_extra_weight = compute_extra_sample_weight,
                    .supports_fit = true,
                    .default_preprocess = PreprocessSteps::all()};

}  // namespace connotation
