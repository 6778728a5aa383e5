// The terms of a text's multi-label scores: its features, each with a multiplier. They do not
// depend on the counts, so the scorer and every fold of a fit see the same vector.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <span>

#include "core/common/interrupt.hpp"
#include "core/features/bayes_features.hpp"
#include "core/methods/bayes/hyperparameters.hpp"
#include "core/methods/multi_label/hyperparameters.hpp"

namespace connotation {

inline constexpr float kBigramTermMultiplier =
    kMultiLabelParams.get_type_multiplier(FeatureType::bigram);

// Whether a feature is so frequent in any text that a low count under one label is noise.
// `text_size` matters only for a word.
inline bool is_common_feature(FeatureType type, std::size_t text_size) {
  return is_whole_word(type) ? text_size <= kBayesParams.max_short_word_bytes
                             : !is_subword(type) && type != FeatureType::bigram;
}

inline bool is_common_feature(const Feature& feature, const TokenizedText& tokens) {
  return is_common_feature(feature.type,
                           is_whole_word(feature.type) ? tokens.list[feature.token].size : 0);
}

// A unigram, its subwords and, if it is negated, the same for its plain form.
class UnigramTerms {
 public:
  static constexpr std::size_t kMaxSize = 2 * (1 + kMaxSubwords);

  UnigramTerms(const Feature& unigram, const TokenizedText& tokens) {
    append_form(unigram, tokens);
    own_size_ = size_;
    if (unigram.type == FeatureType::negated_word) {
      append_form(make_token_feature(tokens, unigram.token, FeatureType::word), tokens);
    }
  }

  [[nodiscard]] std::span<const Feature> features() const { return {features_.data(), size_}; }

  [[nodiscard]] float get_multiplier(std::size_t index) const {
    return kMultiLabelParams.get_type_multiplier(features_[index].type) *
           (index < own_size_ ? 1 : kMultiLabelParams.back_off_multiplier);
  }

 private:
  void append_form(const Feature& form, const TokenizedText& tokens) {
    features_[size_] = form;
    size_ = extract_subwords(form, tokens, &features_[size_ + 1]) - features_.data();
  }

  std::array<Feature, kMaxSize> features_;
  std::size_t size_ = 0;
  std::size_t own_size_ = 0;
};

// Returns the multiplier of a text's summed weights.
inline float get_text_scale(double squared_multiplier_sum) {
  return 1 /
         std::sqrt(static_cast<float>(squared_multiplier_sum) + kMultiLabelParams.text_norm_term);
}

// Calls visit(feature, multiplier) for each term, and returns get_text_scale() of the text.
template <typename Visit>
float for_each_term(const TextFeatures& features, const TokenizedText& tokens, Visit&& visit) {
  double squared_multiplier_sum = 0;
  std::size_t term_count = 0;
  const auto add_term = [&](const Feature& feature, float multiplier) {
    check_interrupt_at(term_count++);
    squared_multiplier_sum += multiplier * multiplier;
    visit(feature, multiplier);
  };
  for (const Feature& bigram : get_all_bigrams(features)) {
    add_term(bigram, kBigramTermMultiplier);
  }
  for (const Feature& unigram : features.unigrams) {
    const UnigramTerms terms(unigram, tokens);
    for (std::size_t i = 0; i < terms.features().size(); ++i) {
      add_term(terms.features()[i], terms.get_multiplier(i));
    }
  }
  return get_text_scale(squared_multiplier_sum);
}

}  // namespace connotation
