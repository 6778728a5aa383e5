#include <gtest/gtest.h>

#include <algorithm>

#include "core/training/fit/fit_plan.hpp"
#include "unit/training/fit/synthetic_corpus.hpp"

namespace connotation::testing_model {
namespace {

// Returns the examples of the plan for which `select` is true, sorted.
template <typename Select>
Corpus select_planned(const Corpus& corpus, const FitMemoryBudget& budget, Select select) {
  const FitPlan plan = make_fit_plan(make_classifier({}).config(), make_source(corpus), budget, 5);
  Corpus selected;
  std::size_t bytes = 0;
  for (const SampledExample& example : plan.sample) {
    bytes += example.dataset_bytes;
    if (select(example)) {
      selected.push_back(corpus[example.source_index]);
    }
  }
  EXPECT_LE(bytes, budget.dataset_bytes);
  std::ranges::sort(selected);
  return selected;
}

TEST(FitPlan, DuplicatesDoNotDisplaceOtherTexts) {
  const FitMemoryBudget budget(256 << 10);
  const Corpus distinct = generate_corpus(1, 100);
  const auto select_all = [](const SampledExample& /*example*/) { return true; };
  for (std::size_t i = 0; i < 3; ++i) {
    Corpus corpus = distinct;
    corpus.insert(corpus.begin(), 1000, distinct[i]);
    Corpus sample = select_planned(corpus, budget, select_all);
    sample.erase(std::unique(sample.begin(), sample.end()), sample.end());
    EXPECT_EQ(sample.size(), distinct.size());
  }
}

TEST(FitPlan, LimitsScoredExamplesRegardlessOfOrder) {
  FitMemoryBudget budget(kDefaultFitMemoryBytes);
  budget.validation_bytes = 10 << 10;
  Corpus corpus = generate_corpus(1, 300);
  const auto is_scored = std::mem_fn(&SampledExample::is_scored);
  const Corpus expected = select_planned(corpus, budget, is_scored);
  EXPECT_EQ(expected.size(), 56U);  // 3 values of C, 3 labels and 5 floats take 180 bytes
  std::ranges::sort(corpus);
  EXPECT_EQ(select_planned(corpus, budget, is_scored), expected);
}

}  // namespace
}  // namespace connotation::testing_model
