// Every tuned constant of multi-label scoring. They were tuned jointly, on held-out training rows.
// docs/bayes.md has the formulas; as there, K is the number of trained labels, N the number of
// training texts, n a feature's count in all texts, c its count in a label, and e the expected c.
//
// Stored fits depend on all of them; see kScoringVersion.
#pragma once

#include <array>
#include <cstddef>

#include "core/features/feature.hpp"

namespace connotation {

struct MultiLabelHyperparameters {
  // Log-odds ratio.
  float smoothing = 0.05F;  // pseudocount

  // Weights of features that are more frequent in a label than expected. The exponents of the
  // precision, 1/3, and of n, 1/8, are computed with roots.
  float positive_scale = 1.25F;
  float positive_share_exponent = -0.2F;  // of the label's share of the feature occurrences
  float precision_smoothing = 0.25F;      // k in the precision c / (n + k)
  float shrinkage_half_texts = 100;       // k in the factor c / (c + N / (N + k))

  // Weights of features that are less frequent than expected.
  float negative_scale = 1.9F;
  float negative_share_exponent = 0.11F;
  float negative_shrinkage = 1.6F;  // k in the factor e / (e + k)
  float min_expected_count = 0.2F;  // below this e the weight is 0, which keeps rows sparse

  // Bias. Its constant favors recall, so that the threshold 0.5 is near the best F1.
  double prior_weight = 1.12;  // of the log-odds of the label's frequency
  double bias_constant = 0.52;
  double cardinality_weight = -0.39;  // of ln(labels per text)
  double label_count_weight = 0.1;    // of ln(K)
  double small_model_weight = -0.2;   // of 1 / (1 + N / shrinkage_half_texts)
  double length_weight = -0.41;       // of ln(1 + features per text / length_scale)
  double length_scale = 100;
  // Without evidence, only a label that most texts have may reach 0.5.
  double min_evidence = 0.4;

  // A text's summed weights are divided by sqrt(this + the sum of its squared multipliers).
  float text_norm_term = 68;

  std::array<float, kFeatureTypeCount> type_multipliers = std::to_array<float>({
      1,     // word
      0.7F,  // negated_word
      0.7F,  // bigram
      0.8F,  // prefix
      0.6F,  // negated_prefix
      0.7F,  // char_ngram
      0.5F,  // negated_char_ngram
      1,     // punctuation
      1,     // length
  });
  // A negated word also has the features of the plain word, with their multipliers times this.
  float back_off_multiplier = 0.6F;

  [[nodiscard]] constexpr float get_type_multiplier(FeatureType type) const {
    return type_multipliers[static_cast<std::size_t>(type)];
  }
};

inline constexpr MultiLabelHyperparameters kMultiLabelParams{};

}  // namespace connotation
