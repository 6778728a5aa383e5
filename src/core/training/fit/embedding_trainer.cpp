#include "core/training/fit/embedding_trainer.hpp"

#include <algorithm>

#include <deque>
#include <functional>
#include <string>
#include <utility>

#include "core/common/interrupt.hpp"
#include "core/common/ranges.hpp"
#include "core/training/fit/embedding_entries.hpp"
#include "core/training/starter_corpus.hpp"

namespace connotation {
namespace {

// More texts hardly change a head.
constexpr std::size_t kMaxEmbeddedExamples = 16384;
constexpr std::size_t kStarterSamplingInterval = 5;

}  // namespace

EmbeddingTrainer::EmbeddingTrainer(const EmbeddingSet& set, const ModelConfig& config,
                                   const FitPlan& plan, const ExampleSource& examples,
                                   const FitMemoryBudget& budget)
    : label_count_(config.labels().size()), embedder_(set, config.labels()) {
  check_embedding_row_bytes(set.get_token_count(), plan.labels.size(), budget.embedding_row_bytes);

  // Floating-point sums depend on their order, which must not be the order of the query's rows.
  std::vector<SampledExample> ranked(
      std::min({plan.sample.size(), kMaxEmbeddedExamples,
                budget.embedded_text_bytes /
                    (sizeof(EmbeddedExample) + embedder_.vector_count() * sizeof(Float4))}));
  std::size_t comparison_count = 0;
  std::partial_sort_copy(plan.sample.begin(), plan.sample.end(), ranked.begin(), ranked.end(),
                         [&](const SampledExample& a, const SampledExample& b) {
                           check_interrupt_at(comparison_count++);
                           return get_rank(a) < get_rank(b);
                         });
  std::map<std::size_t, std::size_t> ranks_by_source_index;
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    ranks_by_source_index[ranked[rank].source_index] = rank;
  }
  examples_.resize(ranked.size());
  ScoringState state;
  std::size_t source_index = 0;
  examples([&](const Example& example) {
    if (const auto found = ranks_by_source_index.find(source_index++);
        found != ranks_by_source_index.end()) {
      examples_[found->second] = {embedder_.embed(config.tokenize(example.text, state)).plain,
                                  example.label(), ranked[found->second].fold};
    }
  });
}

void EmbeddingTrainer::train_starter_head(const ModelConfig& config, const FitPlan& plan) {
  std::deque<DenseVector> vectors;
  std::vector<LabelledVector> examples;
  ScoringState state;
  std::size_t text_index = 0;
  for_each_starter_example(config.labels(), [&](const Example& example) {
    if (text_index++ % kStarterSamplingInterval != 0 ||
        ranges::count(plan.labels, example.label()) == 0) {
      return;
    }
    if (const TokenizedText tokens = config.tokenize(example.text, state);
        count_words(tokens) > 0) {
      examples.push_back({&vectors.emplace_back(embedder_.embed(tokens).plain), example.label()});
    }
  });
  starter_head_ = compute_statistics(examples).fit_head();
}

DiscriminantStatistics EmbeddingTrainer::compute_statistics(
    std::span<const LabelledVector> examples) const {
  DiscriminantStatistics statistics(embedder_.vector_count(), label_count_);
  std::vector<const DenseVector*> vectors;
  for (const LabelledVector& example : examples) {
    statistics.add_to_label(*example.vector, example.label, 1);
    vectors.push_back(example.vector);
  }
  statistics.add_to_scatter(vectors);
  return statistics;
}

TrainedEmbeddings EmbeddingTrainer::train_excluding(std::size_t fold) const {
  std::vector<LabelledVector> examples;
  for (const EmbeddedExample& example : examples_) {
    if (example.fold != fold) {
      examples.push_back({&example.vector, example.label});
    }
  }
  TrainedEmbeddings trained{compute_statistics(examples), {}};
  const DenseVector mean = trained.statistics.compute_mean();
  trained.heads.emplace(kDiscriminantScore, trained.statistics.fit_head());
  trained.heads.emplace(kRegressionScore, fit_softmax_regression(examples, mean, label_count_));
  if (starter_head_) {
    // The starter's bias suits its own topics. The new one makes the mean example score 0.
    LinearHead& head =
        trained.heads.emplace(kStarterDiscriminantScore, *starter_head_).first->second;
    std::vector<Float4> mean_scores(head.bias.size());
    head.add_product(mean, mean_scores);
    std::transform(mean_scores.begin(), mean_scores.end(), head.bias.begin(), std::negate());
  }
  return trained;
}

}  // namespace connotation
