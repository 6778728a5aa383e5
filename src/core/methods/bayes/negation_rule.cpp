#include "core/methods/bayes/negation_rule.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/common/assert.hpp"
#include "core/common/float4.hpp"
#include "core/common/hash.hpp"
#include "core/methods/bayes/hyperparameters.hpp"

namespace connotation {
namespace {

float evaluate_ramp(LinearRamp ramp, float value) {
  return std::clamp((value - ramp.start) / (ramp.end - ramp.start), 0.0F, 1.0F);
}

// Returns the key of the bigram of tokens `token_index - 1` and `token_index`. An index outside the
// text, including one that wrapped around, is a boundary.
std::uint64_t make_bigram_key_ending_at(std::size_t token_index, const TokenizedText& tokens) {
  const auto get_hash = [&](std::size_t i) {
    return i < tokens.list.size() ? tokens.list[i].hash : hash_token("");
  };
  return make_bigram_key(get_hash(token_index - 1), get_hash(token_index));
}

// Multiplies the position multipliers of `phrase` by `factor`.
void attenuate_phrase(TokenRange phrase, float factor, std::span<float> position_multipliers) {
  // `phrase.end` is included, because it is the position of the phrase's last bigram.
  for (std::uint32_t i = phrase.begin; i <= phrase.end; ++i) {
    position_multipliers[i] *= factor;
  }
}

}  // namespace

void NegationRule::update(const Totals& totals) {
  enabled_ =
      positive_ && negative_ && totals.is_trained(*positive_) && totals.is_trained(*negative_);
}

bool NegationRule::find_scopes(const TokenizedText& tokens) {
  scopes_.clear();
  if (enabled_ && (tokens.has_negator || grammar_ != nullptr) &&
      tokens.list.size() <= kBayesParams.max_flip_tokens) {
    find_negation_scopes(tokens, grammar_, scopes_);
  }
  return !scopes_.empty();
}

std::span<const PolarityTerm> NegationRule::apply(const TokenizedText& tokens,
                                                  FeatureTable& feature_table,
                                                  std::span<float> position_multipliers) {
  CONNOTATION_ASSERT(position_multipliers.size() == tokens.list.size() + 1);
  terms_.clear();
  for (const NegationScope& scope : scopes_) {
    if (scope.is_idiom) {
      apply_idiom(scope, tokens, feature_table, position_multipliers);
    } else {
      apply_negator(scope, tokens, feature_table, position_multipliers);
    }
  }
  return terms_;
}

void NegationRule::apply_negator(const NegationScope& scope, const TokenizedText& tokens,
                                 FeatureTable& feature_table,
                                 std::span<float> position_multipliers) {
  const PolarWord negated = find_most_polar_word(scope.negated_range, tokens, feature_table);
  const float length_factor = std::min(kBayesParams.full_flip_tokens / tokens.list.size(), 1.0F);
  float activation = evaluate_ramp(kBayesParams.polarity_ramp, std::abs(negated.polarity)) *
                     length_factor * length_factor;
  if (activation == 0 || is_supported_only_by_phrase(scope, negated, tokens, feature_table)) {
    return;
  }
  activation *= 1 - evaluate_ramp(kBayesParams.counter_evidence_ramp,
                                  compute_counter_evidence(scope, negated, tokens, feature_table));
  if (activation == 0) {
    return;
  }
  const bool is_negative = negated.polarity < 0;
  const float multiplier =
      activation * position_multipliers[scope.negator] *
      (is_negative ? kBayesParams.negative_flip_multiplier : kBayesParams.positive_flip_multiplier);
  terms_.push_back({.tokens = {negated.word.token, negated.word.token + 1},
                    .is_idiom = false,
                    .weight = -negated.polarity * multiplier,
                    .norm_term = negated.norm_term * multiplier});
  if (is_negative) {
    attenuate_phrase(scope.phrase, std::max(1 - activation * kBayesParams.phrase_attenuation, 0.0F),
                     position_multipliers);
  }
}

// An idiom is more reliable than the scope of a negator, so it does not decay with the text length.
void NegationRule::apply_idiom(const NegationScope& scope, const TokenizedText& tokens,
                               FeatureTable& feature_table, std::span<float> position_multipliers) {
  const bool depends_on_word =
      scope.effect == ScopeEffect::negate || scope.effect == ScopeEffect::affirm;
  const PolarWord word = find_most_polar_word(depends_on_word ? scope.negated_range : scope.phrase,
                                              tokens, feature_table);
  float activation = 1;
  float weight = kBayesParams.idiom_weight;
  float norm_term = kBayesParams.idiom_norm_term;
  if (depends_on_word) {
    activation = evaluate_ramp(kBayesParams.polarity_ramp, std::abs(word.polarity));
    weight = word.polarity * kBayesParams.idiom_word_multiplier;
    norm_term = word.norm_term * kBayesParams.idiom_word_multiplier;
  }
  if (scope.effect == ScopeEffect::negate || scope.effect == ScopeEffect::negative) {
    weight = -weight;
  }
  activation *=
      1 - evaluate_ramp(kBayesParams.counter_evidence_ramp,
                        compute_bigram_counter_evidence(scope, weight > 0 ? positive() : negative(),
                                                        tokens, feature_table));
  if (activation == 0) {
    return;
  }
  const float multiplier = activation * position_multipliers[scope.negator];
  terms_.push_back({.tokens = {scope.negator, scope.negated_range.begin},
                    .is_idiom = true,
                    .weight = weight * multiplier,
                    .norm_term = norm_term * multiplier});
  // The counts of a phrase such as "too slow" already agree with its term.
  if (scope.effect != ScopeEffect::negative || word.polarity > 0) {
    attenuate_phrase(scope.phrase, 1 - activation * kBayesParams.idiom_attenuation,
                     position_multipliers);
  }
}

// Returns the word in `range` with the largest absolute polarity. The result has polarity 0 if
// there is no word, or if only that word's subwords are known.
NegationRule::PolarWord NegationRule::find_most_polar_word(TokenRange range,
                                                           const TokenizedText& tokens,
                                                           FeatureTable& feature_table) {
  words_.clear();
  for (std::uint32_t i = range.begin; i < range.end; ++i) {
    if (tokens.list[i].type == TokenType::word) {
      words_.push_back(make_token_feature(tokens, i, FeatureType::word));
    }
  }
  const auto entries = weight_cache_.get_unigram_weights(words_, tokens, feature_table);
  const auto get_polarity = [&](const WeightCacheEntry* word) {
    return (get_lane(word->label_weights(), positive()) -
            get_lane(word->label_weights(), negative())) /
           2;
  };
  const auto most_polar_entry = std::max_element(
      entries.begin(), entries.end(),
      [&](auto* a, auto* b) { return std::abs(get_polarity(a)) < std::abs(get_polarity(b)); });
  if (most_polar_entry == entries.end() || (*most_polar_entry)->support == 0) {
    return {};
  }
  return {words_[most_polar_entry - entries.begin()], get_polarity(*most_polar_entry),
          (*most_polar_entry)->norm_term, (*most_polar_entry)->support};
}

// Training counts a word outside kNegationWindow as not negated. Returns true if all of such a
// word's support may come from this same phrase, in which case its polarity already includes the
// negation.
bool NegationRule::is_supported_only_by_phrase(const NegationScope& scope, const PolarWord& negated,
                                               const TokenizedText& tokens,
                                               FeatureTable& feature_table) {
  const auto covers_word_support = [&](std::size_t token_index) {
    return weight_cache_
               .get_key_weights(make_bigram_key_ending_at(token_index, tokens), feature_table)
               .support >= negated.support;
  };
  const std::uint32_t word = negated.word.token;
  return (word < scope.negator || word > scope.negator + kNegationWindow) &&
         (covers_word_support(word) || covers_word_support(word + 1)) &&
         covers_word_support(scope.negator + 1);
}

// Returns the margin by which the negated form of the word, or the bigram that starts at the
// negator, favors another label over the one that the flip predicts. Without it, no amount of
// corrective training could outweigh the attenuation.
float NegationRule::compute_counter_evidence(const NegationScope& scope, const PolarWord& negated,
                                             const TokenizedText& tokens,
                                             FeatureTable& feature_table) {
  const LabelId predicted_label = negated.polarity < 0 ? positive() : negative();
  const Feature negated_word =
      make_token_feature(tokens, negated.word.token, FeatureType::negated_word);
  return std::max(compute_margin(negated_word.key, predicted_label, feature_table),
                  compute_bigram_counter_evidence(scope, predicted_label, tokens, feature_table));
}

// Returns the discounted margin of the bigram that starts at the negator or idiom of `scope`.
float NegationRule::compute_bigram_counter_evidence(const NegationScope& scope,
                                                    LabelId predicted_label,
                                                    const TokenizedText& tokens,
                                                    FeatureTable& feature_table) {
  return compute_margin(make_bigram_key_ending_at(scope.negator + 1, tokens), predicted_label,
                        feature_table) *
         kBayesParams.bigram_counter_evidence_multiplier;
}

// Returns the margin by which the feature `key` favors another label over `label`, or 0.
float NegationRule::compute_margin(std::uint64_t key, LabelId label, FeatureTable& feature_table) {
  const Float4* const weights = weight_cache_.get_key_weights(key, feature_table).label_weights();
  float max_weight = 0;
  for (std::size_t other = 0; other < weight_cache_.vector_count() * kFloat4Lanes; ++other) {
    max_weight = std::max(max_weight, get_lane(weights, other));
  }
  return max_weight - get_lane(weights, label);
}

}  // namespace connotation
