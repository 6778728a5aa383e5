// Self-training: a teacher, fitted to the labelled texts, labels the unlabelled ones, and the
// student components are trained on the result.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "core/format/sorted_run.hpp"
#include "core/training/fit/auxiliary_model.hpp"
#include "core/training/fit/discriminant.hpp"
#include "core/training/fit/pseudo_labels.hpp"

namespace connotation {

struct Student {
  // The counts lack the features that occur once. Both are absent unless at least
  // two labels get texts.
  std::optional<SortedRun> counts;
  std::optional<AuxiliaryModel> bayes_model;

  std::optional<LinearHead> embedding_head;
};

struct Teacher {
  // Sets the logits of a text, indexed by LabelId, for the labels that have examples.
  std::function<void(const TokenizedText&, const TextEmbedding&, std::span<float> logits)> score;

  std::vector<double> example_counts;        // indexed by LabelId; at least two are positive
  const DiscriminantStatistics* statistics;  // of the examples; null without embeddings
};

class SelfTrainer {
 public:
  // Each of `texts` must have a word. `embedder` may be null.
  SelfTrainer(ModelConfigPtr config, std::vector<std::string> texts, TextEmbedder* embedder,
              std::size_t max_cache_bytes);

  Student train_student(const Teacher& teacher);

 private:
  [[nodiscard]] LinearHead train_head(const Teacher& teacher,
                                      const PseudoLabels& pseudo_labels) const;
  void train_bayes_model(const PseudoLabels& pseudo_labels, Student& student);

  ModelConfigPtr config_;
  std::size_t label_count_;
  std::size_t max_cache_bytes_;
  std::vector<std::string> texts_;
  std::vector<TextEmbedding> embeddings_;          // of texts_; each is empty without embeddings
  std::optional<DiscriminantStatistics> scatter_;  // of embeddings_, which it assigns to no label
  ScoringState state_;
};

}  // namespace connotation
