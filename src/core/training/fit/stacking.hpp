// Stacking: fits the coefficients that combine the components of a fitted model's score.
//
// The model is multinomial logistic regression on held-out texts, with one coefficient per
// component shared by all labels, a Gaussian prior and lower bounds. The solver is a projected
// Newton method that halves a step if it does not reduce the loss.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace connotation {

enum EnsembleComponent : std::uint8_t {
  kSvmMargin,                     // the SVM's margin
  kVocabularyBayesScore,          // the naive Bayes score of the features in the SVM's vocabulary
  kRareBayesScore,                // the naive Bayes score of the other features
  kClassPrior,                    // the class prior
  kStarterPrior,                  // the score from make_starter_prior()
  kDiscriminantScore,             // discriminant analysis of the embeddings of the labelled texts
  kRegressionScore,               // softmax regression on the same
  kStarterDiscriminantScore,      // discriminant analysis of the embeddings of the starter corpus
  kSelfTrainedBayesScore,         // the naive Bayes score from the pseudo-labelled texts
  kSelfTrainedDiscriminantScore,  // discriminant analysis that includes those texts
  kComponentCount
};
using Coefficients = std::array<double, kComponentCount>;

// Independent Gaussian priors on the coefficients. A fit uses the first `component_count`
// components, and the coefficients of the others are 0.
struct StackingPrior {
  std::size_t component_count;
  Coefficients mean;
  Coefficients precision;  // 1 / variance

  // No coefficient may be negative, and a word trained once must still affect the score.
  Coefficients lower_bounds{0, 0, 0.25, 0, 0};
};

const StackingPrior& get_stacking_prior(bool has_embeddings, bool is_self_trained);

struct ValidationSet {
  std::size_t label_count;
  std::size_t component_count;
  std::vector<std::uint32_t> label_indexes = {};  // of each text
  std::vector<float> component_scores = {};       // by text, then label index, then component
  std::vector<float> weights = {};                // of each text's loss; empty if all are 1

  [[nodiscard]] float& get_score(std::size_t text_index, std::size_t label_index,
                                 EnsembleComponent component) {
    return component_scores[(text_index * label_count + label_index) * component_count + component];
  }
};

struct StackingResult {
  Coefficients coefficients;
  double loss;  // negative log-posterior, up to a constant
};

// Returns the maximum a posteriori coefficients. For a small `validation_set` they stay near the
// prior mean, which suits most corpora.
StackingResult fit_stacking_coefficients(const ValidationSet& validation_set,
                                         const StackingPrior& prior);

// Returns the fraction of the texts whose label has the highest score, or std::nullopt without any.
std::optional<double> compute_accuracy(const ValidationSet& validation_set,
                                       const Coefficients& coefficients);

// Averages the results with and without the embedding components, by their approximate posterior
// probabilities. A set in the wrong language then does no harm, although the prior favors it.
StackingResult fit_optional_embeddings(const ValidationSet& validation_set, bool is_self_trained);

}  // namespace connotation
