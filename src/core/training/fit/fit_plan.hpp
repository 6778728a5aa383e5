// Chooses the examples of a fit and assigns them to folds. The choices depend on hashes of the
// texts, and never on their order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "core/training/example.hpp"
#include "core/training/fit/memory_budget.hpp"

namespace connotation {

struct SampledExample {
  std::uint64_t word_hash;  // hash_words() of the text
  std::uint64_t text_hash;  // hash_bytes() of the text
  std::size_t source_index;
  std::size_t dataset_bytes;  // estimated size in the SVM's dataset
  LabelId label;              // in a multi-label model, a hash of the labels
  float weight = 1;
  std::uint32_t fold = 0;
  bool is_scored = false;  // when its fold is held out
};

// A pseudorandom order, in which texts with the same words are adjacent and only duplicates tie.
inline auto get_rank(const SampledExample& example) {
  return std::tuple(example.word_hash, example.text_hash, example.label, example.weight);
}

struct FitPlan {
  std::vector<LabelId> labels;            // those that occur in the examples, in ascending order
  std::vector<std::int64_t> text_counts;  // of all examples with words, indexed by LabelId
  std::vector<SampledExample> sample;     // in ascending order of source_index
  std::size_t fold_count = 0;
  std::size_t validation_fold_count = 0;  // the first folds, which are held out one at a time
};

// Samples the examples that have words: all of them, if `budget` allows. Throws unless they cover
// at least two labels, or one in a multi-label model, or if every text is too long for `budget`. A
// held-out example takes memory for `component_count` scores per label, and each example of a
// multi-label model takes `multi_label_bytes` beside its features.
FitPlan make_fit_plan(const ModelConfig& config, const ExampleSource& examples,
                      const FitMemoryBudget& budget, std::size_t component_count,
                      std::size_t multi_label_bytes = 0);

// Calls visit(example, index into plan.sample) for the sampled examples.
void for_each_sampled_example(const ExampleSource& examples, const FitPlan& plan,
                              const std::function<void(const Example&, std::size_t)>& visit);

}  // namespace connotation
