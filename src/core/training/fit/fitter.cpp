// A fit is a stacked ensemble of an NB-SVM and the naive Bayes model:
//
//   1. make_fit_plan() chooses the folds, and a sample that bounds memory use.
//   2. Examples that the model was never trained on are counted. For the others,
//      MultiplicityEstimator infers how often it was.
//   3. For each validation fold, its counts are subtracted, an SVM is trained on the other folds
//      for each value of C, and the fold's component scores are recorded.
//   4. Stacking fits the ensemble coefficients for each C, and the lowest loss selects C.
//   5. With unlabelled texts, steps 3 and 4 are repeated with the student components added. Each
//      fold's student learns from a teacher that has not seen that fold.
//   6. The components are trained on all folds. The result is the residual: the ensemble's weights
//      minus the naive Bayes weights.
//
// With an embedding set, the components also include the heads of EmbeddingTrainer.
#include "core/training/fit/fitter.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include <tsl/robin_set.h>

#include "core/common/assert.hpp"
#include "core/common/hash.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/ranges.hpp"
#include "core/features/bayes_features.hpp"
#include "core/format/sorted_run.hpp"
#include "core/methods/bayes/embedding_scorer.hpp"
#include "core/training/bulk_counter.hpp"
#include "core/training/count_accumulator.hpp"
#include "core/training/fit/embedding_entries.hpp"
#include "core/training/fit/ensemble.hpp"
#include "core/training/fit/fit_plan.hpp"
#include "core/training/fit/fitted_rows.hpp"
#include "core/training/fit/multi_label_fitter.hpp"
#include "core/training/fit/multiplicity.hpp"
#include "core/training/fit/residuals.hpp"
#include "core/training/fit/stacking.hpp"
#include "core/training/fit/starter_prior.hpp"
#include "core/training/starter_corpus.hpp"
#include "core/training/untrain.hpp"

namespace connotation {
namespace {

// The grid of the SVM's regularization parameter C.
constexpr std::array kCValues{0.25, 0.6, 1.5};
constexpr std::size_t kDefaultCIndex = 1;
constexpr double kMinGainToChangeC = 1.5;  // in log-likelihood, over the default C
constexpr int kEpochsPerC = 2;
constexpr int kFinalEpochs = 4;

// Without validation, the SVM margin is added to the unchanged naive Bayes score, and the
// components that are not listed keep their prior mean.
constexpr std::array kUnvalidatedCoefficients{1.0, 1.0, 1.0, 1.0, 0.0};

// Students repeat their teacher's errors with more confidence. If no held-out example can measure
// that, as with one text per label, all coefficients are scaled by this.
constexpr double kUnvalidatedSelfTrainingScale = 0.7;

// Held-out starter texts say nothing about the unlabelled texts that the starter is adapted to, so
// these were tuned on the training rows of several corpora.
constexpr Coefficients kStarterAdaptationCoefficients{0.3, 0.3, 1.6, 0.2, 0, 0, 0.05, 0, 0.25, 0.4};

// Without unlabelled texts, the coefficients are scaled by this instead. Held-out starter texts
// resemble the others more than any real text does, so they make the probabilities overconfident.
// The value minimizes the mean log loss on the training rows of six corpora.
constexpr double kStarterTransferScale = 0.4;

// If fewer examples than this can have been trained repeatedly, they hardly bias the validation.
constexpr double kMinRepeatedFraction = 0.02;

struct FitExample : SampledExample {
  std::string_view text;
  TokenizedText tokens;      // valid during the visit
  std::size_t sample_index;  // into FitPlan::sample
};

// The result of validation without self-training. With it, these define the teacher.
struct Hyperparameters {
  double c;
  Coefficients coefficients;
};

bool is_mostly_starter(std::span<const SampledExample> examples) {
  tsl::robin_set<std::uint64_t> starter_hashes;
  for_each_starter_text([&](std::string_view text, std::string_view /*label*/) {
    starter_hashes.insert(hash_bytes(text));
  });
  return 2 * ranges::count_if(examples,
                              [&](const SampledExample& example) {
                                return starter_hashes.contains(example.text_hash);
                              }) >
         std::ssize(examples);
}

Coefficients scale_coefficients(Coefficients coefficients, double factor) {
  for (double& coefficient : coefficients) {
    coefficient *= factor;
  }
  return coefficients;
}

bool select_all(const SampledExample& /*example*/) { return true; }

class Fitter {
 public:
  Fitter(Classifier& classifier, const ExampleSource& examples, const ProgressCallback& progress,
         std::size_t max_memory_bytes, const AuxiliaryData& auxiliary, ClassWeight class_weight)
      : classifier_(classifier),
        examples_(examples),
        progress_(progress),
        auxiliary_(auxiliary),
        budget_(max_memory_bytes),
        plan_(make_fit_plan(classifier.config(), examples, budget_,
                            get_prior(false).component_count)),
        bias_shifts_(normalize_weights_by_label(plan_, class_weight)),
        is_starter_fit_(is_mostly_starter(plan_.sample)),
        starter_prior_(plan_.validation_fold_count > 0 &&
                               !(is_starter_fit_ &&
                                 (auxiliary.embedding_set != nullptr || auxiliary.unlabelled_texts))
                           ? make_starter_prior(classifier.shared_config(), plan_.labels,
                                                budget_.weight_cache_bytes)
                           : std::nullopt),
        trained_example_counts_(plan_.text_counts.size()),
        multiplicities_(plan_.sample.size(), 1),
        untrained_counts_(classifier.shared_config()) {}

  FittedWeights run() {
    prepare_embeddings();
    prepare_self_training();
    count_untrained_examples();
    estimate_multiplicities();
    if (embedding_trainer_) {
      parameters_.unknown_word_rate = estimate_unknown_word_rate();
    }
    const Hyperparameters tuned = tune_hyperparameters();
    const Coefficients coefficients =
        self_trainer_
            ? tune_self_training(tuned)
            : scale_coefficients(tuned.coefficients, is_starter_fit_ ? kStarterTransferScale : 1);

    progress_("fitting to all rows");
    Ensemble ensemble = train_ensemble_excluding(plan_.fold_count, tuned);
    return compute_residuals(ensemble, coefficients);
  }

 private:
  [[nodiscard]] const StackingPrior& get_prior(bool is_self_trained) const {
    return get_stacking_prior(auxiliary_.embedding_set != nullptr, is_self_trained);
  }

  void prepare_embeddings() {
    if (auxiliary_.embedding_set != nullptr) {
      embedding_trainer_.emplace(*auxiliary_.embedding_set, classifier_.config(), plan_, examples_,
                                 budget_);
      if (starter_prior_) {
        embedding_trainer_->train_starter_head(classifier_.config(), plan_);
      }
    }
  }

  void prepare_self_training() {
    if (!auxiliary_.unlabelled_texts) {
      return;
    }
    progress_("reading the unlabelled rows");
    std::vector<std::string> texts = sample_unlabelled_texts(
        auxiliary_.unlabelled_texts, classifier_.config(), plan_,
        embedding_trainer_ ? auxiliary_.embedding_set->get_dimension_count() : 0,
        budget_.unlabelled_bytes);
    if (!texts.empty()) {
      self_trainer_.emplace(classifier_.shared_config(), std::move(texts),
                            embedding_trainer_ ? &embedding_trainer_->embedder() : nullptr,
                            budget_.unlabelled_bytes / 4);
    }
  }

  // The SVM's features are scaled by the counts, which must therefore include its texts. Missing
  // counts are stored with the fitted weights, so that the next fit replaces them.
  void count_untrained_examples() {
    for_each_example(select_all, [&](const FitExample& example) {
      if (may_be_trained(classifier_, example.tokens, example.label, state_)) {
        ++trained_example_counts_[example.label];
      } else {
        untrained_counts_.add(example.text, example.label, state_);
      }
    });
    Totals totals = classifier_.totals();
    totals.add(untrained_counts_.totals());
    classifier_.feature_table().add(*untrained_counts_.entries());
    classifier_.set_totals(std::move(totals));
    for (LabelId label = 0; label < plan_.text_counts.size(); ++label) {
      const LabelTotals& untrained = untrained_counts_.totals().labels[label];
      parameters_.labels.push_back(
          {.texts = static_cast<double>(untrained.texts),
           .extra_weight = static_cast<double>(untrained.extra_weight),
           .text_snapshot = static_cast<double>(classifier_.totals().labels[label].texts)});
    }
  }

  // A label's examples can have been trained repeatedly only if it has more texts than examples.
  void estimate_multiplicities() {
    const auto count_surplus_texts = [&](LabelId label) {
      return std::max<std::int64_t>(
          classifier_.totals().labels[label].texts - plan_.text_counts[label], 0);
    };
    std::int64_t max_repeated_count = 0;
    for (const LabelId label : plan_.labels) {
      max_repeated_count += std::min(count_surplus_texts(label), trained_example_counts_[label]);
    }
    if (plan_.validation_fold_count == 0 ||
        static_cast<double>(max_repeated_count) <
            kMinRepeatedFraction * static_cast<double>(plan_.sample.size())) {
      return;
    }
    MultiplicityEstimator estimator(classifier_);
    for_each_example(select_all, [&](const FitExample& example) {
      estimator.add_example(example.tokens, example.label);
    });
    multiplicities_ = std::move(estimator).estimate();
  }

  // Good-Turing estimate: a new text has as many unknown words as an example has unique ones.
  double estimate_unknown_word_rate() {
    const FeatureTable& feature_table = classifier_.feature_table();
    std::size_t unigram_count = 0;
    std::size_t unique_count = 0;
    for_each_example(select_all, [&](const FitExample& example) {
      for (const Feature& unigram :
           extract_text_features(example.tokens, state_.features).unigrams) {
        const auto get_count = [&](FeatureType type) {
          const std::uint64_t key = make_token_feature(example.tokens, unigram.token, type).key;
          return get_total_count(feature_table.rows().get(feature_table.index().probe(key)));
        };
        check_interrupt_at(unigram_count++);
        if (is_whole_word(unigram.type) &&
            get_count(FeatureType::word) + get_count(FeatureType::negated_word) <=
                multiplicities_[example.sample_index]) {
          ++unique_count;
        }
      }
    });
    return static_cast<double>(unique_count) / static_cast<double>(unigram_count);
  }

  // Tokenizes and visits the sampled examples for which `select` returns true.
  void for_each_example(const std::function<bool(const SampledExample&)>& select,
                        const std::function<void(const FitExample&)>& visit) {
    for_each_sampled_example(examples_, plan_, [&](const Example& example, std::size_t index) {
      if (select(plan_.sample[index])) {
        visit({plan_.sample[index], example.text,
               classifier_.config().tokenize(example.text, state_), index});
      }
    });
  }

  // Returns an untrained SVM over the examples outside `fold`. plan_.fold_count excludes nothing.
  LinearSvm make_svm_excluding(std::size_t fold, Vectorizer& vectorizer) {
    SparseDataset dataset;
    const auto vectorize = [&] {
      dataset.elements.clear();
      dataset.samples.clear();
      for_each_example([&](const SampledExample& example) { return example.fold != fold; },
                       [&](const FitExample& example) {
                         vectorizer.add_training_sample(example, example.tokens, dataset);
                       });
    };
    // Growing the array instead would copy it, and briefly take twice the memory.
    dataset.elements.reserve(std::transform_reduce(plan_.sample.begin(), plan_.sample.end(),
                                                   std::size_t{0}, std::plus(),
                                                   std::mem_fn(&SampledExample::dataset_bytes)) /
                             sizeof(SparseDataset::SparseElement));
    vectorize();
    if (vectorizer.vocabulary().trim()) {
      vectorize();  // evictions renumbered the columns
    }
    return {std::move(dataset), vectorizer.vocabulary().entries().size(), plan_.labels.size()};
  }

  // Trains every component but the SVM and the students on the examples outside `fold`.
  Ensemble make_ensemble_excluding(std::size_t fold) {
    Vectorizer vectorizer(classifier_, plan_.labels, starter_prior_ ? &*starter_prior_ : nullptr,
                          budget_);
    LinearSvm svm = make_svm_excluding(fold, vectorizer);
    Ensemble ensemble{std::move(vectorizer), std::move(svm),
                      find_negation_labels(classifier_.config().labels())};
    if (embedding_trainer_) {
      ensemble.embeddings = embedding_trainer_->train_excluding(fold);
    }
    return ensemble;
  }

  // Trains every component on the examples outside `fold`.
  Ensemble train_ensemble_excluding(std::size_t fold, const Hyperparameters& tuned) {
    Ensemble ensemble = make_ensemble_excluding(fold);
    ensemble.svm.train(tuned.c, kFinalEpochs);
    if (self_trainer_) {
      ensemble.train_student(*self_trainer_, tuned.coefficients, classifier_.totals());
    }
    return ensemble;
  }

  [[nodiscard]] ValidationSet make_validation_set(bool is_self_trained) const {
    const StackingPrior& prior = get_prior(is_self_trained);
    ValidationSet validation_set{plan_.labels.size(), prior.component_count};
    validation_set.component_scores.reserve(
        plan_.labels.size() * prior.component_count *
        ranges::count_if(plan_.sample, &SampledExample::is_scored));
    return validation_set;
  }

  [[nodiscard]] StackingResult fit_coefficients(const ValidationSet& validation_set,
                                                bool is_self_trained) const {
    StackingResult result =
        embedding_trainer_ ? fit_optional_embeddings(validation_set, is_self_trained)
                           : fit_stacking_coefficients(validation_set, get_prior(is_self_trained));
    if (plan_.validation_fold_count == 0) {
      std::copy(kUnvalidatedCoefficients.begin(), kUnvalidatedCoefficients.end(),
                result.coefficients.begin());
    }
    return result;
  }

  Hyperparameters tune_hyperparameters() {
    std::vector<ValidationSet> validation_sets(kCValues.size());
    std::generate(validation_sets.begin(), validation_sets.end(),
                  [&] { return make_validation_set(false); });
    for_each_validation_fold("tuning hyperparameters on held-out rows",
                             [&](std::size_t fold) { score_c_values(fold, validation_sets); });
    std::vector<StackingResult> results(validation_sets.size());
    ranges::transform(validation_sets, results.begin(), [&](const ValidationSet& validation_set) {
      return fit_coefficients(validation_set, false);
    });
    results[kDefaultCIndex].loss -= kMinGainToChangeC;
    std::size_t c_index = kDefaultCIndex;
    for (std::size_t i = 0; i < results.size(); ++i) {
      c_index = results[i].loss < results[c_index].loss ? i : c_index;
    }
    summary_.validation_accuracy =
        compute_accuracy(validation_sets[c_index], results[c_index].coefficients);
    return {kCValues[c_index], results[c_index].coefficients};
  }

  // Returns the coefficients of the ensemble that includes the students.
  Coefficients tune_self_training(const Hyperparameters& tuned) {
    if (is_starter_fit_) {
      return kStarterAdaptationCoefficients;
    }
    ValidationSet validation_set = make_validation_set(true);
    for_each_validation_fold("self-training", [&](std::size_t fold) {
      Ensemble ensemble = train_ensemble_excluding(fold, tuned);
      ensemble.set_svm_margins(add_held_out_examples(fold, ensemble, validation_set),
                               validation_set);
    });
    Coefficients coefficients = fit_coefficients(validation_set, true).coefficients;
    if (validation_set.label_indexes.empty()) {
      coefficients = scale_coefficients(coefficients, kUnvalidatedSelfTrainingScale);
    }
    summary_.validation_accuracy = compute_accuracy(validation_set, coefficients);
    return coefficients;
  }

  void for_each_validation_fold(const std::string& step,
                                const std::function<void(std::size_t fold)>& visit) {
    for (std::size_t fold = 0; fold < plan_.validation_fold_count; ++fold) {
      progress_(step);
      hold_out_fold(fold, [&] { visit(fold); });
    }
  }

  // Subtracts the counts of `fold` during `score`, so that they do not leak into validation.
  void hold_out_fold(std::size_t fold, const std::function<void()>& score) {
    CountAccumulator untrain_counts(classifier_.shared_config());
    for_each_example([&](const SampledExample& example) { return example.fold == fold; },
                     [&](const FitExample& example) {
                       if (auto update = make_untrain_update(
                               classifier_, example.text, example.tokens, example.label, state_)) {
                         update->count_delta = -multiplicities_[example.sample_index];
                         untrain_counts.add(*update, example.tokens, state_);
                       }
                     });
    const SortedRun count_deltas(*untrain_counts.counts().drain());
    const Totals full_totals = classifier_.totals();
    Totals training_totals = full_totals;
    training_totals.add(untrain_counts.totals());
    if (training_totals.count_trained_labels() >= 2) {
      classifier_.feature_table().add(*count_deltas.entries());
      classifier_.set_totals(training_totals);
      score();
      classifier_.feature_table().add(*count_deltas.entries(), -1);
      classifier_.set_totals(full_totals);
    }
  }

  // Appends the scored examples of `fold` to `validation_set`, and returns their sparse vectors.
  SparseDataset add_held_out_examples(std::size_t fold, Ensemble& ensemble,
                                      ValidationSet& validation_set) {
    SparseDataset held_out;
    for_each_example(
        [&](const SampledExample& example) {
          return example.fold == fold && example.is_scored &&
                 classifier_.totals().is_trained(example.label);
        },
        [&](const FitExample& example) {
          const TextEmbedding embedding = embedding_trainer_
                                              ? embedding_trainer_->embedder().embed(example.tokens)
                                              : TextEmbedding();
          ensemble.add_validation_sample(example.tokens, embedding, example.label, validation_set,
                                         held_out);
          validation_set.weights.push_back(example.weight);
        });
    return held_out;
  }

  // Appends the component scores of `fold` to the validation set of each value of C.
  void score_c_values(std::size_t fold, std::vector<ValidationSet>& validation_sets) {
    Ensemble ensemble = make_ensemble_excluding(fold);
    ValidationSet& shared_set = validation_sets.back();
    const auto first_score = std::ssize(shared_set.component_scores);
    const SparseDataset held_out = add_held_out_examples(fold, ensemble, shared_set);
    for (std::size_t c_index = 0; c_index < kCValues.size(); ++c_index) {
      // The sets differ only in their SVM margins.
      ValidationSet& validation_set = validation_sets[c_index];
      if (&validation_set != &shared_set) {
        validation_set.label_indexes = shared_set.label_indexes;
        validation_set.weights = shared_set.weights;
        validation_set.component_scores.insert(validation_set.component_scores.end(),
                                               shared_set.component_scores.begin() + first_score,
                                               shared_set.component_scores.end());
      }
      ensemble.svm.train(kCValues[c_index], kEpochsPerC);
      ensemble.set_svm_margins(held_out, validation_set);
    }
  }

  FittedWeights compute_residuals(Ensemble& ensemble, const Coefficients& coefficients) {
    const std::vector<LabelId>& labels = plan_.labels;
    const std::vector<double> biases = compute_residual_biases(ensemble, coefficients, labels);
    for (std::size_t label_index = 0; label_index < labels.size(); ++label_index) {
      parameters_.labels[labels[label_index]].bias =
          biases[label_index] + bias_shifts_[label_index];
    }
    parameters_.rare_factor = coefficients[kRareBayesScore];

    std::vector<EntryStreamPtr> streams;
    streams.push_back(
        make_residual_entries(ensemble, coefficients, labels, classifier_.feature_table()));
    streams.push_back(convert_to_fitted_counts(untrained_counts_.entries()));
    if (ensemble.student.counts) {
      streams.push_back(ensemble.make_self_trained_entries(coefficients));
    }
    if (embedding_trainer_) {
      LinearHead head = ensemble.combine_heads(coefficients);
      for (const LabelId label : labels) {
        parameters_.labels[label].bias += get_lane(head.bias.data(), label);
      }
      streams.push_back(make_embedding_entries(embedding_trainer_->embedder(), std::move(head),
                                               plan_.text_counts.size()));
    }
    return {SortedRun(*merge_streams(std::move(streams))), parameters_.serialize(),
            auxiliary_.embedding_set_name, summary_};
  }

  Classifier& classifier_;
  const ExampleSource& examples_;
  const ProgressCallback& progress_;
  const AuxiliaryData& auxiliary_;
  FitMemoryBudget budget_;
  FitPlan plan_;
  std::vector<double> bias_shifts_;  // indexed like FitPlan::labels
  // The starter's components have seen its held-out texts, and would displace the auxiliary ones.
  bool is_starter_fit_;
  std::optional<AuxiliaryModel> starter_prior_;
  std::optional<EmbeddingTrainer> embedding_trainer_;
  std::optional<SelfTrainer> self_trainer_;
  std::vector<std::int64_t> trained_example_counts_;  // in the sample, indexed by LabelId
  std::vector<int> multiplicities_;                   // indexed like FitPlan::sample
  BulkCounter untrained_counts_;
  FitParameters parameters_;
  FitSummary summary_;
  ScoringState state_;
};

}  // namespace

FittedWeights fit_weights(Classifier& classifier, const ExampleSource& examples,
                          const ProgressCallback& progress, std::size_t max_memory_bytes,
                          const AuxiliaryData& auxiliary, ClassWeight class_weight) {
  CONNOTATION_ASSERT((auxiliary.embedding_set == nullptr) == auxiliary.embedding_set_name.empty());
  CONNOTATION_ASSERT(classifier.feature_table().is_complete() && !classifier.totals().is_fitted());
  progress("reading the rows");
  const std::int64_t trained_text_count = classifier.totals().texts();
  FittedWeights fitted =
      classifier.config().settings().multi_label
          ? fit_multi_label_weights(classifier, examples, progress, max_memory_bytes, auxiliary,
                                    class_weight)
          : Fitter(classifier, examples, progress, max_memory_bytes, auxiliary, class_weight).run();
  fitted.summary.trained_text_count = trained_text_count;
  fitted.summary.is_balanced = class_weight == ClassWeight::balanced;
  return fitted;
}

}  // namespace connotation
