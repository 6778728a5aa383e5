// The components of a fit, trained on one subset of its examples.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/training/fit/embedding_trainer.hpp"
#include "core/training/fit/linear_svm.hpp"
#include "core/training/fit/self_trainer.hpp"
#include "core/training/fit/stacking.hpp"
#include "core/training/fit/vectorizer.hpp"

namespace connotation {

struct Ensemble {
  // Appends a text to `validation_set`, with every score but kSvmMargin, and appends its sparse
  // vector to `held_out`. `embedding` is unused without `embeddings`.
  void add_validation_sample(const TokenizedText& tokens, const TextEmbedding& embedding,
                             LabelId label, ValidationSet& validation_set, SparseDataset& held_out,
                             bool is_teacher = false);

  // Sets kSvmMargin for the last texts of `validation_set`, whose vectors are `held_out`.
  void set_svm_margins(const SparseDataset& held_out, ValidationSet& validation_set);

  // Adds the student components, which learn from the others, weighted by `coefficients`. `totals`
  // are those of the vectorizer's classifier.
  void train_student(SelfTrainer& self_trainer, const Coefficients& coefficients,
                     const Totals& totals);

  // Returns the sum of the heads, weighted by `coefficients`. Requires `embeddings`.
  [[nodiscard]] LinearHead combine_heads(const Coefficients& coefficients) const;

  // Returns, as redacted entries, the weights of the features of the student, which must have
  // counts. This object must outlive the stream.
  EntryStreamPtr make_self_trained_entries(const Coefficients& coefficients);

  Vectorizer vectorizer;
  LinearSvm svm;
  std::optional<PolarLabels> negation_labels;
  std::optional<TrainedEmbeddings> embeddings = {};
  Student student = {};  // its embedding head is moved to `embeddings`
};

}  // namespace connotation
