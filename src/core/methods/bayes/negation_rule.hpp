// The negation rule of bayes. docs/bayes.md describes it, and hyperparameters.hpp has its
// constants.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/features/feature.hpp"
#include "core/features/negation_scope.hpp"
#include "core/format/totals.hpp"
#include "core/methods/bayes/weight_cache.hpp"
#include "core/model/feature_table.hpp"
#include "core/model/label_set.hpp"
#include "core/text/token.hpp"

namespace connotation {

// A term that the rule adds to the scores of a text.
struct PolarityTerm {
  TokenRange tokens;  // the flipped word, or the idiom
  bool is_idiom;
  float weight;  // added to the positive label's score and subtracted from the negative's
  float norm_term;
};

// Counts alone make "not awful" negative: "not" mostly occurs in negative texts, and few words are
// ever observed negated. So the most polar word in each negation scope is also added with its
// polarity flipped. An idiom adds a term according to its ScopeEffect. Counter-evidence in the
// training data overrides both.
class NegationRule {
 public:
  NegationRule(const LabelSet& labels, const LanguageConfig& language, WeightCache& weight_cache)
      : positive_(labels.positive()),
        negative_(labels.negative()),
        grammar_(find_negation_grammar(language)),
        weight_cache_(weight_cache) {}

  // Enables the rule if the positive and negative labels are trained in `totals`, and otherwise
  // disables it.
  void update(const Totals& totals);

  // Finds the scopes of a text. Returns false if there are none, so that apply() would do nothing.
  bool find_scopes(const TokenizedText& tokens);

  // Returns the terms of the text last passed to find_scopes(), which are valid until the next
  // call. Also attenuates the `position_multipliers` of each phrase whose counts oppose its term.
  std::span<const PolarityTerm> apply(const TokenizedText& tokens, FeatureTable& feature_table,
                                      std::span<float> position_multipliers);

  // Both labels exist if apply() has returned a term.
  [[nodiscard]] LabelId positive() const { return *positive_; }
  [[nodiscard]] LabelId negative() const { return *negative_; }

 private:
  struct PolarWord {
    Feature word;
    float polarity = 0;
    float norm_term = 0;
    float support = 0;
  };

  void apply_negator(const NegationScope& scope, const TokenizedText& tokens,
                     FeatureTable& feature_table, std::span<float> position_multipliers);
  void apply_idiom(const NegationScope& scope, const TokenizedText& tokens,
                   FeatureTable& feature_table, std::span<float> position_multipliers);
  PolarWord find_most_polar_word(TokenRange range, const TokenizedText& tokens,
                                 FeatureTable& feature_table);
  bool is_supported_only_by_phrase(const NegationScope& scope, const PolarWord& negated,
                                   const TokenizedText& tokens, FeatureTable& feature_table);
  float compute_counter_evidence(const NegationScope& scope, const PolarWord& negated,
                                 const TokenizedText& tokens, FeatureTable& feature_table);
  float compute_bigram_counter_evidence(const NegationScope& scope, LabelId predicted_label,
                                        const TokenizedText& tokens, FeatureTable& feature_table);
  float compute_margin(std::uint64_t key, LabelId label, FeatureTable& feature_table);

  std::optional<LabelId> positive_;
  std::optional<LabelId> negative_;
  const NegationGrammar* grammar_;  // may be null
  WeightCache& weight_cache_;
  bool enabled_ = false;

  // Scratch buffers.
  std::vector<NegationScope> scopes_;
  std::vector<Feature> words_;
  std::vector<PolarityTerm> terms_;
};

}  // namespace connotation
