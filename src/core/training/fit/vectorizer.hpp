// Converts texts to sparse vectors for the SVM. As in NB-SVM (Wang and Manning, 2012), each feature
// is scaled by its naive Bayes log-odds; it is also scaled by its inverse document frequency (IDF).
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/classifier/classifier.hpp"
#include "core/methods/bayes/weight_cache.hpp"
#include "core/training/fit/fit_plan.hpp"
#include "core/training/fit/linear_svm.hpp"
#include "core/training/fit/memory_budget.hpp"
#include "core/training/fit/stacking.hpp"
#include "core/training/fit/starter_prior.hpp"
#include "core/training/fit/vocabulary.hpp"

namespace connotation {

// By default, the starter prior applies only to the features of the vocabulary.
struct ScoringOptions {
  AuxiliaryModel* self_trained_model = nullptr;  // the starter prior also applies to its features
  bool is_teacher = false;                       // the starter prior applies to every feature
};

class Vectorizer {
 public:
  // `labels` are the sorted ids of the labels in the fit; samples hold indexes into it.
  // `classifier` must be ready, fully loaded and unfitted, and must not change. `starter_prior` may
  // be null.
  Vectorizer(Classifier& classifier, std::vector<LabelId> labels, AuxiliaryModel* starter_prior,
             const FitMemoryBudget& budget);

  // Appends the vector of `example`, whose text has `tokens`, to `dataset`. Extends the vocabulary.
  void add_training_sample(const SampledExample& example, const TokenizedText& tokens,
                           SparseDataset& dataset);

  // Appends a text to `validation_set`, with the scores of the naive Bayes components and the class
  // prior. Appends its vector to `held_out`, from which the caller computes the SVM's margins.
  void add_validation_sample(const TokenizedText& tokens, LabelId label,
                             const ScoringOptions& options, ValidationSet& validation_set,
                             SparseDataset& held_out);

  [[nodiscard]] const std::vector<LabelId>& labels() const { return labels_; }
  [[nodiscard]] Vocabulary& vocabulary() { return vocabulary_; }
  [[nodiscard]] const WeightCalculator& calculator() const { return weight_cache_.calculator(); }
  const WeightCacheEntry& get_weights(std::uint64_t key) {
    return weight_cache_.get_key_weights(key, classifier_.feature_table());
  }

  // Adds `factor` times the starter prior of `key`, if there is one, to `weights`, which is indexed
  // like labels().
  void add_starter_weights(std::uint64_t key, double factor, std::span<double> weights);

 private:
  using Column = Vocabulary::Column;

  template <typename Visit>
  SparseDataset::Sample& append_sample(const TokenizedText& tokens, LabelId label,
                                       SparseDataset& dataset, Visit&& visit);
  [[nodiscard]] float compute_feature_scale(const WeightCacheEntry& weights) const;
  std::optional<Column> try_add_column(const Feature& feature, const WeightCacheEntry& weights,
                                       const TokenizedText& tokens);

  Classifier& classifier_;
  std::vector<LabelId> labels_;
  AuxiliaryModel* starter_prior_;
  double text_count_;
  WeightCache weight_cache_;
  ScoringState state_;
  Vocabulary vocabulary_;
  std::vector<std::optional<Column>> batch_columns_;  // scratch
  // Per column, the index of its latest element in a dataset. It may be stale.
  std::vector<std::uint32_t> last_element_indexes_;
  std::array<std::vector<Float4>, kComponentCount> component_sums_;  // scratch
  float score_scale_ = 0;                                            // of the latest text
};

}  // namespace connotation
