// Trains the embedding heads of a single-label fit.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "core/embeddings/embedding_set.hpp"

#include "core/training/fit/discriminant.hpp"
#include "core/training/fit/fit_plan.hpp"
#include "core/training/fit/softmax_regression.hpp"
#include "core/training/fit/stacking.hpp"

namespace connotation {

struct TrainedEmbeddings {
  DiscriminantStatistics statistics;  // of the examples
  std::map<EnsembleComponent, LinearHead> heads;
};

class EmbeddingTrainer {
 public:
  // Embeds the examples of `plan`, or as many as `budget` allows. Throws if the rows of `set` would
  // exceed `budget`. `set` must outlive this object.
  EmbeddingTrainer(const EmbeddingSet& set, const ModelConfig& config, const FitPlan& plan,
                   const ExampleSource& examples, const FitMemoryBudget& budget);

  [[nodiscard]] TextEmbedder& embedder() { return embedder_; }

  // Adds the head of kStarterDiscriminantScore to later results of train_excluding().
  void train_starter_head(const ModelConfig& config, const FitPlan& plan);

  // Trains on the examples outside `fold`.
  [[nodiscard]] TrainedEmbeddings train_excluding(std::size_t fold) const;

 private:
  struct EmbeddedExample {
    DenseVector vector;
    LabelId label;
    std::size_t fold;
  };

  [[nodiscard]] DiscriminantStatistics compute_statistics(
      std::span<const LabelledVector> examples) const;

  std::size_t label_count_;
  TextEmbedder embedder_;
  std::vector<EmbeddedExample> examples_;  // in the order of get_rank()
  std::optional<LinearHead> starter_head_;
};

}  // namespace connotation
