// The per-feature formulas of bayes: smoothed one-vs-rest naive Bayes log-odds with class weights,
// rescaled by how discriminative and how frequent the feature is. docs/bayes.md derives them, and
// hyperparameters.hpp has the constants.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/common/pod_buffer.hpp"
#include "core/features/feature.hpp"
#include "core/format/sparse_row.hpp"
#include "core/format/totals.hpp"
#include "core/methods/bayes/hyperparameters.hpp"
#include "core/model/label_set.hpp"
#include "core/text/token.hpp"

namespace connotation {

// Returns a text's sample weight minus 1. Short texts get a higher weight, because each of their
// features is more informative about the label.
std::int64_t compute_extra_sample_weight(const TokenizedText& tokens);

// A fit stores residuals from the weights that scoring computes, so it is valid only with the
// formulas and the [fit] hyperparameters that it was fitted under. This number identifies them.
// Changing any requires a new version, and the earlier scoring for fits that have an earlier one.
// ScoringVersion in weight_calculator_test.cpp fails until then.
inline constexpr int kScoringVersion = 1;

// Throws if `totals` has a fit for another scoring version.
void check_scoring_version(const Totals& totals);

// The decoded form of Totals::fit_parameters, which stores the negated scoring version,
// `rare_factor`, and the fields of each LabelParameters. A fit by 0.1.0 has scoring version 1. It
// starts at `rare_factor`, which is positive, and lacks `text_snapshot`.
struct FitParameters {
  struct LabelParameters {
    double bias = 0;
    double texts = 0;          // number of texts that were fitted but never trained
    double extra_weight = 0;   // the sum of their extra sample weights
    double text_snapshot = 0;  // trained texts plus `texts`, at the time of the fit
  };

  double rare_factor = 1;  // multiplies the weights of features with a total count of 1
  std::vector<LabelParameters> labels = {};

  // The expected fraction of a new text's unigrams that are unknown words. Present, and stored
  // after `rare_factor`, if the fit used embeddings.
  std::optional<double> unknown_word_rate = {};

  static FitParameters from_totals(const Totals& totals);
  [[nodiscard]] std::vector<double> serialize() const;
};

struct FeatureStats {
  double support;    // effective count, in texts of mean sample weight; 0 if unknown
  double norm_term;  // contribution to the squared norm of a text
};

// Returns the root mean square of the log-odds of a feature with this `norm_term`.
double get_rms_log_odds(double norm_term);

class WeightCalculator {
 public:
  explicit WeightCalculator(const LabelSet& labels);

  // Recomputes the model-wide terms. `totals` must have at least two trained labels.
  void update(const Totals& totals);

  // Sets `weights`, indexed by LabelId, for the feature stored as `row`. They sum to about 0, and
  // an untrained label's weight is 0.
  FeatureStats compute_weights(SparseRow row, std::span<double> weights) const;

  // Returns the extra multiplier of the norm term of a feature of this `type`.
  [[nodiscard]] float get_norm_multiplier(FeatureType type) const {
    return type == FeatureType::char_ngram || type == FeatureType::negated_char_ngram
               ? char_ngram_norm_multiplier_
               : 1;
  }

  // A label's score is its prior plus the sum of its weights times this scale. `norm_term` is the
  // sum over the text.
  [[nodiscard]] double get_score_scale(double norm_term) const;
  [[nodiscard]] double prior(std::size_t label) const { return priors_[label]; }
  [[nodiscard]] std::span<const double> priors() const { return priors_; }

  // The multiplier, from 0 to 1, of the fitted values that belong to no feature's counts.
  [[nodiscard]] double parameter_retention() const { return parameter_retention_; }

 private:
  struct LabelTerms {
    double class_weight = 0;  // balances the label sizes; 0 if the label is untrained
    double smoothing = 0;
  };

  // `weights` holds weighted counts on entry, and weights on return.
  FeatureStats convert_counts_to_weights(std::span<double> weights) const;

  std::optional<LabelId> neutral_;  // set only if the model also has "+" and "-"
  std::vector<LabelTerms> labels_;
  std::vector<double> priors_;
  std::vector<std::size_t> untrained_labels_;
  double trained_label_count_ = 0;
  double mean_sample_weight_ = 0;
  double rest_smoothing_ = 0;
  double support_shrinkage_ = 0;
  double score_scale_ = 0;
  double rare_factor_ = 1;
  double parameter_retention_ = 1;
  float char_ngram_norm_multiplier_ = 1;
};

// Returns the multiplier of the weights and the norm term of `feature`, which must not be a
// subword. A subword's is that of its type.
float get_feature_multiplier(const Feature& feature, const TokenizedText& tokens,
                             FeatureStats stats);

// Returns the shrinkage factor for short words, punctuation, lengths and boundary bigrams.
inline float get_common_feature_shrinkage(float support) {
  return support / (support + kBayesParams.common_feature_shrinkage);
}

// Returns the out-of-vocabulary penalty to add to the norm term of `feature`, or 0.
float get_unknown_word_penalty(const Feature& feature, double support);

// Returns the position multipliers: one for each token and one for the end of the text. The result
// points into `buffer`.
std::span<float> compute_position_multipliers(const TokenizedText& tokens,
                                              PodBuffer<float>& buffer);

}  // namespace connotation
