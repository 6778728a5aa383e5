//   logit[label] = sum(multiplier * weight[label]) * scale(sum(multiplier^2)) + bias[label]
//   score[label] = logit[label] - competition * max(logit)
//
// RowDecoder has the weights, and TermCache sums them. EmbeddingScorer adds a term to the logits if
// a fit used embeddings. docs/bayes.md describes the whole.
#include "core/methods/multi_label/scorer.hpp"

#include <algorithm>

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "core/common/prefetch.hpp"
#include "core/methods/bayes/embedding_scorer.hpp"
#include "core/methods/bayes/self_trained_words.hpp"
#include "core/methods/bayes/weight_calculator.hpp"
#include "core/methods/multi_label/term_cache.hpp"
#include "core/methods/multi_label/text_terms.hpp"
#include "core/model/prediction.hpp"

namespace connotation {
namespace {

// The type of the competition term in an Explanation.
constexpr std::string_view kCompetitionType = "competition";

constexpr std::size_t kMaxEmbeddingCacheBytes = 32 << 20;
constexpr std::size_t kMaxEmbeddingCacheSlots = 1 << 16;

class MultiLabelScorer final : public Scorer {
 public:
  explicit MultiLabelScorer(const LabelSet& labels)
      : term_cache_(labels.size()),
        embedding_scorer_(labels),
        sum_(get_vector_count(labels.size())) {}

  void update(const Totals& totals) override {
    term_cache_.update(totals);
    is_self_trained_ = totals.fit_summary.unlabelled_text_count > 0 &&
                       term_cache_.decoder().parameter_retention() > 0;
    has_embeddings_ = !totals.embedding_set_name.empty();
    // Dividing independent logits would raise the low probabilities, so no rate is unusual.
    embedding_scorer_.update(/*retention=*/1, /*unknown_word_rate=*/1);
  }

  bool score(const TokenizedText& tokens, FeatureTable& feature_table, ScoringState& state,
             std::span<double> scores, Explanation* explanation) override {
    const TextFeatures features = extract_text_features(
        tokens, state.features,
        [index = feature_table.index()](std::uint64_t key) { index.prefetch(key); },
        [slots = term_cache_.get_word_slots()](std::uint64_t key) {
          prefetch_line(slots.get_home_slot(key));
        });
    if (has_embeddings_) {
      embedding_scorer_.prefetch(features.unigrams);
    }
    std::fill(sum_.begin(), sum_.end(), Float4{});
    const TermCache::TextSums sums = term_cache_.add_text(features, tokens, feature_table, sum_);
    const float scale = get_text_scale(sums.squared_multiplier_sum);
    const RowDecoder& decoder = term_cache_.decoder();
    // The fitted bias offsets the fitted weights of the text's words, so it must fade when they do.
    const float retention = std::min(decoder.parameter_retention(), sums.get_mean_retention());
    const auto get_bias = [retention, count_biases = decoder.count_biases().data(),
                           fitted_biases = decoder.fitted_biases().data()](std::size_t label) {
      return count_biases[label] + retention * fitted_biases[label];
    };
    for (std::size_t label = 0; label < scores.size(); ++label) {
      scores[label] = get_lane(sum_.data(), label) * scale + get_bias(label);
    }
    embedding_scorer_.set_retention(retention);
    const bool has_piece = has_embeddings_ && add_embedding_scores(features, tokens, feature_table,
                                                                   state, scores, explanation);
    if (!sums.has_known_word && !has_piece &&
        !(is_self_trained_ &&
          has_self_trained_word(features.unigrams, feature_table, state.row_ids))) {
      return false;
    }
    const double competition_term = subtract_competition(retention * decoder.competition(), scores);
    if (explanation != nullptr) {
      add_contributions(features, tokens, feature_table, state, scale, *explanation);
      for (LabelId label = 0; label < scores.size(); ++label) {
        explanation->add_prior(label, get_bias(label));
        if (competition_term != 0) {
          explanation->add({}, kCompetitionType, label, competition_term);
        }
      }
    }
    return true;
  }

  void compute_weights(SparseRow row, std::span<double> weights) override {
    const std::span<const float> decoded = decode_row(row, 1, false, weights.size());
    std::copy(decoded.begin(), decoded.end(), weights.begin());
  }

  [[nodiscard]] std::span<const double> get_fitted_thresholds() const override {
    return term_cache_.decoder().thresholds();
  }

  void set_memory_limit(std::size_t bytes) override {
    max_embedding_bytes_ = std::min(bytes / 2, kMaxEmbeddingCacheBytes);
    term_cache_.set_memory_limit(bytes - (has_embeddings_ ? max_embedding_bytes_ : 0));
  }

  [[nodiscard]] std::size_t estimate_memory(const FeatureTable& /*feature_table*/) const override {
    return term_cache_.get_memory_bytes() + embedding_slot_count_ * get_embedding_slot_bytes();
  }

 private:
  [[nodiscard]] std::size_t get_embedding_slot_bytes() const {
    return (1 + sum_.size()) * sizeof(Float4);
  }

  // Returns false if the embeddings know no word of the text.
  bool add_embedding_scores(const TextFeatures& features, const TokenizedText& tokens,
                            FeatureTable& feature_table, ScoringState& state,
                            std::span<double> scores, Explanation* explanation) {
    // The cache grows with the words seen, so that one call does not pay for a large one.
    embedded_word_count_ += features.unigrams.size();
    embedding_slot_count_ =
        std::max(embedding_slot_count_,
                 std::bit_floor(std::min({embedded_word_count_, kMaxEmbeddingCacheSlots,
                                          max_embedding_bytes_ / get_embedding_slot_bytes()}) |
                                WordCacheView::kMaxProbes));
    embedding_scorer_.reserve(embedding_slot_count_);
    const float* const multipliers =
        tokens.has_shifter ? compute_position_multipliers(tokens, state.position_multipliers).data()
                           : nullptr;
    const bool has_piece =
        embedding_scorer_.add_scores(features.unigrams, tokens, multipliers, feature_table, scores);
    if (explanation != nullptr) {
      embedding_scorer_.add_contributions(features.unigrams, tokens, multipliers, feature_table,
                                          *explanation);
    }
    return has_piece;
  }

  // Returns the term that it adds to every score.
  static double subtract_competition(double competition, std::span<double> scores) {
    if (competition == 0) {
      return 0;
    }
    const double term = -competition * find_max_score(scores);
    for (double& score : scores) {
      score += term;
    }
    return term;
  }

  // The result is valid until the next call.
  std::span<const float> decode_row(SparseRow row, float multiplier, bool is_common,
                                    std::size_t label_count) {
    decoded_weights_.assign(label_count, 0);
    term_cache_.decoder().add_weights(row, multiplier, is_common, decoded_weights_);
    return decoded_weights_;
  }

  // Omits the weights that are 0, as most are with many labels.
  void add_contributions(const TextFeatures& features, const TokenizedText& tokens,
                         FeatureTable& feature_table, ScoringState& state, float scale,
                         Explanation& explanation) {
    const std::size_t label_count = term_cache_.decoder().count_biases().size();
    for_each_term(features, tokens, [&](const Feature& feature, float multiplier) {
      check_interrupt();
      const RowId row = feature_table.find_rows({&feature, 1}, state.row_ids).front();
      const std::span<const float> weights =
          decode_row(feature_table.rows().get(row), multiplier * scale,
                     is_common_feature(feature, tokens), label_count);
      const std::string text = format_feature(feature, tokens);
      for (LabelId label = 0; label < label_count; ++label) {
        if (weights[label] != 0) {
          explanation.add(text, get_feature_type_name(feature.type), label, weights[label]);
        }
      }
    });
  }

  TermCache term_cache_;
  EmbeddingScorer embedding_scorer_;
  bool has_embeddings_ = false;
  bool is_self_trained_ = false;
  std::size_t max_embedding_bytes_ = kMaxEmbeddingCacheBytes;
  std::size_t embedded_word_count_ = 0;
  std::size_t embedding_slot_count_ = 0;

  // Scratch buffers.
  std::vector<Float4> sum_;
  std::vector<float> decoded_weights_;
};

}  // namespace

std::unique_ptr<Scorer> make_multi_label_scorer(const LabelSet& labels) {
  return std::make_unique<MultiLabelScorer>(labels);
}

}  // namespace connotation
