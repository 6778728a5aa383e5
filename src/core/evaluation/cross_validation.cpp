#include "core/evaluation/cross_validation.hpp"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/common/assert.hpp"
#include "core/common/error.hpp"
#include "core/format/sorted_run.hpp"
#include "core/training/count_accumulator.hpp"

namespace connotation {
namespace {

constexpr int kMaxFolds = 100;

// Returns the fold of each example. Texts with the same words share a fold, so that duplicates do
// not leak from the training set into the test set.
std::vector<std::uint8_t> assign_folds(const ModelConfig& config, const ExampleSource& examples,
                                       int fold_count) {
  std::vector<std::uint8_t> example_folds;
  ScoringState state;
  examples([&](const Example& example) {
    example_folds.push_back(hash_words(config.tokenize(example.text, state)) % fold_count);
  });
  return example_folds;
}

struct Fold {
  SortedRun counts;
  Totals totals;
};

// Limits the memory of the counts: the folds, and the table that is being built from them.
class CountMemoryLimit {
 public:
  explicit CountMemoryLimit(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  void add_fold(const Fold& fold) { fold_bytes_ += fold.counts.size().bytes; }

  // Returns the bytes of the folds plus `table_bytes`. Throws if that exceeds the limit.
  std::size_t check(std::size_t table_bytes) const {
    const std::size_t bytes = fold_bytes_ + table_bytes;
    if (bytes > max_bytes_) {
      throw Error(ErrorCode::limit_exceeded,
                  "too many tokens to cross-validate within the memory limit",
                  "Pass a sample of the rows, or have a superuser raise connotation.fit_memory.",
                  "The counts need at least " + std::to_string(bytes) + " bytes, and may take " +
                      std::to_string(max_bytes_) + ".");
    }
    return bytes;
  }

 private:
  std::size_t max_bytes_;
  std::size_t fold_bytes_ = 0;
};

Classifier make_classifier_excluding(const ModelConfigPtr& config, const std::vector<Fold>& folds,
                                     const Fold& held_out, const CountMemoryLimit& limit) {
  std::vector<EntryStreamPtr> streams;
  Totals totals(config->labels().size());
  std::size_t feature_count = 0;
  for (const Fold& fold : folds) {
    if (&fold != &held_out) {
      streams.push_back(fold.counts.entries());
      totals.add(fold.totals);
      feature_count += fold.counts.size().entries;
    }
  }
  limit.check(FeatureTable::estimate_memory(feature_count));
  return {config, *merge_streams(std::move(streams)), std::move(totals), feature_count};
}

}  // namespace

void check_folds(int fold_count) {
  if (fold_count < 2 || fold_count > kMaxFolds) {
    throw Error(ErrorCode::invalid_argument,
                "number of folds " + std::to_string(fold_count) + " is out of range",
                "Use from 2 to " + std::to_string(kMaxFolds) + " folds.");
  }
}

void cross_validate(const ModelConfigPtr& config, const ExampleSource& examples, int fold_count,
                    bool fitted, const PredictionVisitor& on_prediction,
                    const ProgressCallback& progress, std::size_t max_memory_bytes,
                    const AuxiliaryData& auxiliary) {
  CONNOTATION_ASSERT(fold_count >= 2 && fold_count <= kMaxFolds);
  const std::vector<std::uint8_t> example_folds = assign_folds(*config, examples, fold_count);
  const auto select_examples = [&](int fold, bool in_fold) -> ExampleSource {
    return [&, fold, in_fold](const ExampleVisitor& visit) {
      auto next = example_folds.begin();
      examples([&](const Example& example) {
        if ((*next++ == fold) == in_fold) {
          visit(example);
        }
      });
    };
  };
  const auto format_fold = [&](int fold) {
    return "fold " + std::to_string(fold + 1) + " of " + std::to_string(fold_count);
  };

  ScoringState state;
  CountMemoryLimit count_limit(fitted ? max_memory_bytes / 2 : max_memory_bytes);
  std::vector<Fold> folds;
  Totals overall_totals(config->labels().size());
  for (int fold = 0; fold < fold_count; ++fold) {
    progress("counting " + format_fold(fold));
    CountAccumulator accumulator(config);
    select_examples(fold, true)([&](const Example& example) {
      accumulator.add({example.text, example.labels}, state);
      count_limit.check(accumulator.get_memory_bytes());
    });
    folds.push_back({SortedRun(*accumulator.counts().drain()), accumulator.totals()});
    count_limit.add_fold(folds.back());
    overall_totals.add(accumulator.totals());
  }
  if (!config->settings().multi_label && overall_totals.count_trained_labels() == 1) {
    throw Error(ErrorCode::invalid_argument, "cannot cross-validate on texts of only one label",
                "The query must return texts of at least two labels.");
  }

  for (int fold = 0; fold < fold_count; ++fold) {
    progress("testing " + format_fold(fold));
    Classifier classifier = make_classifier_excluding(config, folds, folds[fold], count_limit);
    const std::size_t count_bytes =
        count_limit.check(classifier.feature_table().get_memory_bytes());
    if (fitted && classifier.ready()) {
      const FittedWeights fitted_weights = fit_weights(
          classifier, select_examples(fold, false),
          [&](const std::string& step) { progress(format_fold(fold) + ": " + step); },
          max_memory_bytes - count_bytes, auxiliary);
      // The classifier was trained on the same examples, so the fit added no counts.
      Totals totals = classifier.totals();
      fitted_weights.copy_to(totals);
      classifier.feature_table().add(*fitted_weights.weights.entries());
      classifier.set_totals(std::move(totals));
    }
    select_examples(fold, true)([&](const Example& example) {
      on_prediction(example, classifier, classifier.predict(example.text, state));
    });
  }
}

}  // namespace connotation
