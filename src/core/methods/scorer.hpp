// The interface of a classification method: which features training counts (Method), and how the
// counts become scores (Scorer). registry.hpp lists the implementations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include "core/features/feature.hpp"
#include "core/features/feature_buffer.hpp"
#include "core/format/sparse_row.hpp"
#include "core/format/totals.hpp"
#include "core/methods/scoring_state.hpp"
#include "core/model/explanation.hpp"
#include "core/model/feature_table.hpp"
#include "core/model/label_set.hpp"
#include "core/preprocess/steps.hpp"
#include "core/text/language_config.hpp"
#include "core/text/token.hpp"

namespace connotation {

// Scores texts for one model. Every call to a Scorer passes the same FeatureTable. `scores` and
// `weights` are indexed by LabelId, and callers ignore the elements of untrained labels.
class Scorer {
 public:
  virtual ~Scorer() = default;

  // Called before the first text and whenever the totals change. That can be after every text, so
  // the running time must not depend on the number of features.
  virtual void update(const Totals& totals) = 0;

  // Sets `scores` to logits, and adds their terms to `explanation` unless it is null. Returns false
  // if the text has no known word.
  virtual bool score(const TokenizedText& tokens, FeatureTable& feature_table, ScoringState& state,
                     std::span<double> scores, Explanation* explanation) = 0;

  // Sets `weights` to the per-label weights of a feature that is stored as `row`. Zero is neutral.
  virtual void compute_weights(SparseRow row, std::span<double> weights) = 0;

  // Returns the thresholds that the fit of a multi-label model chose, by LabelId, or none. A label
  // that the fit did not see has NaN.
  [[nodiscard]] virtual std::span<const double> get_fitted_thresholds() const { return {}; }

  // Stops the scorer's caches from growing much beyond `bytes` in all. It need not shrink them.
  virtual void set_memory_limit(std::size_t /*bytes*/) {}

  // Returns the bytes that the scorer's caches take.
  [[nodiscard]] virtual std::size_t estimate_memory(const FeatureTable& /*feature_table*/) const {
    return 0;
  }
};

template <typename ConcreteScorer>
std::unique_ptr<Scorer> make_scorer(const LabelSet& labels, const LanguageConfig& language) {
  if constexpr (std::is_constructible_v<ConcreteScorer, LabelSet, LanguageConfig>) {
    return std::make_unique<ConcreteScorer>(labels, language);
  } else {
    return std::make_unique<ConcreteScorer>(labels);
  }
}

struct Method {
  // The value of `method` in SQL. Stored in models and exports.
  std::string_view name;

  // Returns the features that training counts.
  std::span<const Feature> (*extract_features)(const TokenizedText&, FeatureBuffer&);

  std::unique_ptr<Scorer> (*make_scorer)(const LabelSet&, const LanguageConfig&);

  // Returns what a text adds to ColumnBlock::extra_weight for each feature. Null means zero.
  std::int64_t (*compute_extra_weight)(const TokenizedText&) = nullptr;

  // Each score is the log-odds of its label against the rest, not an input to a softmax.
  bool one_vs_rest = false;

  // The model must have a positive and a negative label.
  bool requires_polarity_labels = false;

  // The scorer applies the result of fit_weights().
  bool supports_fit = false;

  PreprocessSteps default_preprocess = {};
};

}  // namespace connotation
