// Every tuned constant of bayes scoring. They were tuned jointly, on held-out training rows of many
// corpora. docs/bayes.md has the formulas; as there, K is the number of trained labels, N the
// number of training texts, and n a feature's support.
//
// Stored data depends on them in two ways, marked on each group:
//
//   [counts]  The result is stored, and untraining subtracts it again. A change breaks untraining
//             of every existing model.
//   [fit]     A fit stores residuals from the weights and priors that these produce, or was trained
//             on features scaled by them. After a change, fitted models must be fitted again.
//
// No stored data depends on the groups marked [none].
//
// Three exponents are not fields, because weight_calculator.cpp computes them with square roots:
// 0.75 for the RMS log-odds, 0.5 for the peak ratio and -0.125 for the support.
#pragma once

#include <array>
#include <cstddef>

#include "core/features/feature.hpp"

namespace connotation {

// Rises linearly from 0 at `start` to 1 at `end`, and is constant outside that range.
struct LinearRamp {
  float start;
  float end;
};

struct BayesHyperparameters {
  // Sample weight [counts]. A text of t tokens has the weight numerator / (t + offset), rounded
  // down to a power of two, and at least 1.
  std::size_t sample_weight_numerator = 128;
  std::size_t sample_weight_offset = 3;

  // Class weights [fit]. A label's class weight is proportional to its text count to minus this.
  double class_size_exponent = 1.18;

  // Additive smoothing [fit].
  double smoothing = 1.05;                        // base pseudocount
  double smoothing_label_exponent = -0.9;         // of K / 2
  double smoothing_text_scale = 1000;             // the s of the next line
  double smoothing_text_exponent = 0.2;           // of 1 + N / s
  double smoothing_half_texts = 10;               // k in the factor N / (N + k)
  double smoothing_class_weight_exponent = 0.27;  // of the class weight, for the label's own count
  double rest_smoothing_label_exponent = 0.3;     // of K - 1, for the other labels' count

  // Feature weights [fit]. Rare features shrink by n / (n + support_shrinkage * N / (N + k)), so a
  // model of a few texts hardly shrinks them.
  double support_shrinkage = 0.5;
  double shrinkage_half_texts = 100;  // k; also phases in char_ngram_redundancy
  double weight_scale_offset = 0.08;  // added to (RMS log-odds)^0.75

  // Normalization [fit]. A text's summed weights are divided by the square root of the sum of its
  // norm terms, a smoothed L2 norm.
  double min_norm_term = 0.03;         // added to a known feature's mean squared log-odds
  double unknown_norm_term = 0.17;     // of an unknown feature
  float unknown_word_penalty = 1.35F;  // added for each out-of-vocabulary word
  double text_norm_term = 1.1;         // added once per text
  double char_ngram_redundancy = 3;    // raises the norm terms of n-grams, which are correlated

  // Score scale and class prior [fit].
  double score_scale = 0.68;
  double score_scale_label_exponent = 0.35;  // of K / 2
  double prior_weight = 0.68;                // of ln(1 + the label's text count)
  // Added to the neutral label's prior. Neutral texts are marked by the absence of sentiment words,
  // which no feature represents.
  double neutral_prior_offset = 0.25;

  // Small-sample calibration [fit]. A few examples are usually chosen to be unambiguous, but a
  // larger small sample is mostly noise, so scores are scaled down.
  double max_score_shrinkage = 0.5;         // upper bound of the fraction removed
  double max_unshrunk_texts = 10;           // nothing is removed up to this N
  double score_shrinkage_half_texts = 300;  // the N at which the fraction is halved

  // Multipliers of a feature's weights and norm term [fit].
  std::array<float, kFeatureTypeCount> type_multipliers = std::to_array<float>({
      1,      // word
      0.6F,   // negated_word
      1.15F,  // bigram
      0.9F,   // prefix
      0.4F,   // negated_prefix
      0.5F,   // char_ngram
      0.5F,   // negated_char_ngram
      1.8F,   // punctuation
      1.75F,  // length
  });
  float emoji_multiplier = 3;              // replaces the multiplier of `word`
  float before_shifter_multiplier = 0.6F;  // tokens before a sentence's last shifter
  float after_shifter_multiplier = 1.1F;   // the remaining tokens of that sentence
  // Without "+" and "-", a word backs off to its negated or plain form, times this / (1 + n).
  float back_off_multiplier = 1.5F;

  // Common features [fit]. Short words, punctuation, lengths and boundary bigrams are so frequent
  // that a low support under one label is noise. They shrink by n / (n + k).
  float common_feature_shrinkage = 4;    // k
  std::size_t max_short_word_bytes = 2;  // the longest word that counts as short

  // Embeddings [fit]. The tokens of a set have a mean squared norm of 1.
  float embedding_norm_term = 0.5F;           // added once per text to the sum of the squared norms
  float negated_embedding_multiplier = 0.5F;  // of a negated word's exchanged weights

  // Novelty [none]. Embeddings score unknown words, and so would make a text that fits no label
  // look familiar. If u is the fraction of a text's words that are unknown, and r the fraction that
  // the fit expects, its scores are divided by sqrt(1 + penalty * max(u - tolerance * r, 0)).
  float novelty_penalty = 9;
  float novelty_tolerance = 2;

  // Negation rule [none].
  LinearRamp polarity_ramp{0.3F, 0.7F};       // fades the rule in, by the word's |polarity|
  LinearRamp counter_evidence_ramp{1.5F, 2};  // fades it out, by the counter-evidence margin
  // Discounts the margin of the negator's bigram, such as "don't think", which is mostly negative
  // whatever is negated.
  float bigram_counter_evidence_multiplier = 0.25F;
  float positive_flip_multiplier = 2;     // for a negated positive word
  float negative_flip_multiplier = 1.5F;  // for a negated negative word
  float phrase_attenuation = 1.5F;        // of the phrase around a negated negative word
  // In a longer text the detected scope is more often wrong, and there is other evidence.
  float full_flip_tokens = 10;       // beyond this, the rule decays as (this / token count)^2
  std::size_t max_flip_tokens = 40;  // beyond this, it is off

  // Idioms [none].
  float idiom_weight = 4.5F;        // of an idiom whose polarity does not depend on its scope
  float idiom_norm_term = 2;        // of the same
  float idiom_word_multiplier = 2;  // for the most polar word in the scope of any other idiom
  float idiom_attenuation =
      0.75F;  // of the phrase; below 1, so that its words still count as known

  [[nodiscard]] constexpr float get_type_multiplier(FeatureType type) const {
    return type_multipliers[static_cast<std::size_t>(type)];
  }
};

inline constexpr BayesHyperparameters kBayesParams{};

}  // namespace connotation
