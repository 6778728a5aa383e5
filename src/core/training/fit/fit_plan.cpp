#include "core/training/fit/fit_plan.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include <numeric>
#include <utility>

#include "core/common/error.hpp"
#include "core/common/hash.hpp"
#include "core/common/interrupt.hpp"
#include "core/training/fit/linear_svm.hpp"

namespace connotation {
namespace {

// One fold is held out at a time, until there are kTargetValidationSamples. With fewer than
// kMinTextsForValidation texts, nothing is held out.
constexpr std::size_t kMinTextsForValidation = 20;
constexpr std::size_t kMinFolds = 5;
constexpr std::size_t kTargetValidationSamples = 1800;
constexpr std::size_t kMaxSamplesPerFold = 6000;

// Duplicates can make a fold arbitrarily large.
constexpr std::size_t kMaxScoredSamples = 2 * kMaxSamplesPerFold;

// A scored sample has the scores of each component for each of the three values of C.
constexpr std::size_t kValidationBytesPerScore = 3 * sizeof(float);

constexpr std::size_t kElementsPerToken = 3;

std::size_t estimate_dataset_bytes(const TokenizedText& tokens, std::size_t state_bytes) {
  return sizeof(SampledExample) + sizeof(SparseDataset::Sample) + state_bytes +
         tokens.list.size() * kElementsPerToken * sizeof(SparseDataset::SparseElement);
}

LabelId hash_labels(const LabelList& labels) {
  return static_cast<LabelId>(std::accumulate(
      labels.begin(), labels.end(), std::uint64_t{0},
      [](std::uint64_t hash, LabelId label) { return hash_pair(hash, label + 1); }));
}

template <typename GetKey>
void sort_examples(std::vector<SampledExample>& examples, GetKey get_key) {
  std::size_t comparison_count = 0;
  std::sort(examples.begin(), examples.end(), [&](const auto& a, const auto& b) {
    check_interrupt_at(comparison_count++);
    return get_key(a) < get_key(b);
  });
}

// Bottom-k sampling: keeps the examples of lowest rank that fit in `max_bytes`.
class BottomKSampler {
 public:
  explicit BottomKSampler(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  void add(const SampledExample& example) {
    if (!first_rejected_ || get_rank(example) < get_rank(*first_rejected_)) {
      sample_.push_back(example);
      bytes_ += example.dataset_bytes;
      if (bytes_ / 2 > max_bytes_) {
        trim();
      }
    }
  }

  std::vector<SampledExample> take_sample() && {
    if (was_trimmed_ || bytes_ > max_bytes_) {
      trim();
    }
    return std::move(sample_);
  }

 private:
  // One text and its duplicates get at most this part of the budget, so that they cannot displace
  // all examples of higher rank.
  static constexpr std::size_t kDuplicateBudgetDivisor = 4;

  void trim() {
    sort_examples(sample_, get_rank);
    was_trimmed_ = true;
    bytes_ = 0;
    std::size_t kept_count = 0;
    std::size_t duplicate_bytes = 0;
    std::optional<SampledExample> previous;
    for (const SampledExample& example : sample_) {
      const bool is_duplicate = previous && get_rank(*previous) == get_rank(example);
      duplicate_bytes = (is_duplicate ? duplicate_bytes : 0) + example.dataset_bytes;
      previous = example;
      if (duplicate_bytes > max_bytes_ / kDuplicateBudgetDivisor) {
        continue;
      }
      if (bytes_ + example.dataset_bytes > max_bytes_) {
        first_rejected_ = example;
        break;
      }
      bytes_ += example.dataset_bytes;
      sample_[kept_count++] = example;
    }
    sample_.resize(kept_count);
  }

  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
  std::vector<SampledExample> sample_;
  std::optional<SampledExample> first_rejected_;
  bool was_trimmed_ = false;
};

void assign_folds(FitPlan& plan, const FitMemoryBudget& budget, std::size_t component_count,
                  std::size_t scored_label_count) {
  const std::size_t sample_count = plan.sample.size() + 1;
  plan.fold_count = std::max(kMinFolds, sample_count / kMaxSamplesPerFold);
  if (plan.sample.size() >= kMinTextsForValidation) {
    plan.validation_fold_count =
        std::min(kTargetValidationSamples * plan.fold_count / sample_count + 1, kMinFolds);
  }
  const std::size_t max_scored_count = std::min(
      kMaxScoredSamples,
      budget.validation_bytes / (kValidationBytesPerScore * component_count * scored_label_count));
  std::size_t scored_count = 0;
  sort_examples(plan.sample, get_rank);
  for (SampledExample& example : plan.sample) {
    // The fold uses other hash bits than the sampling and cross_validate() do.
    example.fold = (example.word_hash >> 16 & 0xffff) % plan.fold_count;
    example.is_scored =
        example.fold < plan.validation_fold_count && scored_count++ < max_scored_count;
  }
  sort_examples(plan.sample, [](const SampledExample& example) { return example.source_index; });
}

}  // namespace

FitPlan make_fit_plan(const ModelConfig& config, const ExampleSource& examples,
                      const FitMemoryBudget& budget, std::size_t component_count,
                      std::size_t multi_label_bytes) {
  const bool is_multi_label = config.settings().multi_label;
  const std::size_t state_bytes =
      is_multi_label ? multi_label_bytes : config.labels().size() * sizeof(float);
  FitPlan plan;
  plan.text_counts.resize(config.labels().size());
  BottomKSampler sampler(budget.dataset_bytes);
  ScoringState state;
  std::size_t source_index = 0;
  examples([&](const Example& example) {
    if (const TokenizedText tokens = config.tokenize(example.text, state);
        count_words(tokens) > 0) {
      for (const LabelId label : example.labels) {
        ++plan.text_counts[label];
      }
      sampler.add({hash_words(tokens), hash_bytes(example.text), source_index,
                   estimate_dataset_bytes(tokens, state_bytes),
                   is_multi_label ? hash_labels(example.labels) : example.label(),
                   static_cast<float>(example.weight)});
    }
    ++source_index;
  });
  for (LabelId label = 0; label < plan.text_counts.size(); ++label) {
    if (plan.text_counts[label] > 0) {
      plan.labels.push_back(label);
    }
  }
  if (is_multi_label && plan.labels.empty()) {
    throw Error(ErrorCode::invalid_argument, "cannot fit to texts without any label",
                "The query must return a text with words and at least one label.");
  }
  if (!is_multi_label && plan.labels.size() < 2) {
    throw Error(ErrorCode::invalid_argument, "cannot fit to fewer than two labels",
                "The query must return texts with words for at least two labels.");
  }
  plan.sample = std::move(sampler).take_sample();
  if (plan.sample.empty()) {
    throw Error(ErrorCode::limit_exceeded, "every text is too long to fit within the memory limit",
                "Fit to shorter texts, or have a superuser raise connotation.fit_memory.",
                "The limit leaves " + std::to_string(budget.dataset_bytes) +
                    " bytes for the vectors of all texts.");
  }
  assign_folds(plan, budget, component_count,
               is_multi_label ? plan.text_counts.size() : plan.labels.size());
  return plan;
}

void for_each_sampled_example(const ExampleSource& examples, const FitPlan& plan,
                              const std::function<void(const Example&, std::size_t)>& visit) {
  std::size_t source_index = 0;
  std::size_t next = 0;
  examples([&](const Example& example) {
    if (next < plan.sample.size() && plan.sample[next].source_index == source_index) {
      visit(example, next++);
    }
    ++source_index;
  });
}

}  // namespace connotation
