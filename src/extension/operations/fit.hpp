// Fits a model's weights to the rows of a query.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/training/fit/fitter.hpp"
#include "extension/operations/embeddings.hpp"
#include "extension/operations/example_query.hpp"
#include "extension/operations/open_model.hpp"
#include "extension/operations/unlabelled_query.hpp"

namespace connotation::operations {

struct FitOptions {
  std::optional<std::string_view> embeddings = {};  // for open_embedding_set()
  std::optional<UnlabelledQuery> unlabelled_query = {};
  ClassWeight class_weight = ClassWeight::none;
  bool replace = false;  // deletes the counts first
};

// Replaces the model's fitted weights, and returns the number of texts fitted.
std::int64_t fit_model(const Model& model, const ExampleQuery& query,
                       const FitOptions& options = {});

// Loads the model's counts, without its fitted weights, under the active snapshot.
Classifier load_count_classifier(const Model& model);

// Runs fit_weights(), and replaces the model's fitted weights with the result.
void fit_and_store_weights(const storage::MaintenanceLock& lock, Classifier& classifier,
                           const ExampleSource& examples, AuxiliaryData auxiliary,
                           ClassWeight class_weight);

// The result points into `embeddings`.
AuxiliaryData make_auxiliary_data(const std::optional<NamedEmbeddingSet>& embeddings);

// Returns connotation.fit_memory, the memory limit of a fit or a cross-validation.
std::size_t get_fit_memory_bytes();

// Must be called before the prefix "connotation" is reserved.
void define_fit_memory_guc();

}  // namespace connotation::operations
