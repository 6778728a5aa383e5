// A multi-label fit learns from its examples alone, and uses the model's counts only to choose and
// snapshot its features:
//
//   1. Examples with a feature that the model lacks are counted.
//   2. For each validation fold, the components are trained on the other folds and score the fold.
//   3. calibrate_labels() fits their coefficients, and chooses the thresholds.
//   4. With unlabelled texts, steps 2 and 3 are repeated with the students added. Each fold's
//      students learn from a teacher that has not seen that fold.
//   5. The components are trained on all folds, and their weighted sum is stored.
#include "core/training/fit/multi_label_fitter.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/common/interrupt.hpp"
#include "core/common/ranges.hpp"
#include "core/methods/multi_label/fit_parameters.hpp"

#include "core/training/bulk_counter.hpp"
#include "core/training/fit/discriminant.hpp"
#include "core/training/fit/embedding_entries.hpp"
#include "core/training/fit/multi_label_student.hpp"
#include "core/training/fit/multi_label_weights.hpp"

namespace connotation {
namespace {

using Sample = MultiLabelDataset::Sample;

// In the embedding heads, a label's name counts as this many of its texts.
constexpr float kTextsPerName = 2;

// The components that are not trained one block of labels at a time.
struct AuxiliaryComponents {
  std::optional<LinearHead> head;
  std::unique_ptr<MultiLabelStudent> student;
  std::optional<LinearHead> student_head;
};

// `all_texts` is the last label of `statistics`.
void add_embedded_texts(std::span<const Sample* const> samples,
                        std::span<const LabelList> sample_labels, LabelId all_texts,
                        DiscriminantStatistics& statistics) {
  std::vector<const DenseVector*> vectors;
  for (const Sample* sample : samples) {
    const LabelList& labels = sample_labels[vectors.size()];
    vectors.push_back(&sample->embedding.plain);
    for (const LabelId label : labels) {
      statistics.add_to_label(*vectors.back(), label, 1);
    }
    statistics.add_to_label(*vectors.back(), all_texts, 1);
  }
  statistics.add_to_scatter(vectors);
}

class MultiLabelFitter {
 public:
  MultiLabelFitter(Classifier& classifier, const ExampleSource& examples,
                   const ProgressCallback& progress, std::size_t max_memory_bytes,
                   const AuxiliaryData& auxiliary, ClassWeight class_weight)
      : classifier_(classifier),
        examples_(examples),
        progress_(progress),
        auxiliary_(auxiliary),
        class_weight_(class_weight),
        label_count_(classifier.config().labels().size()),
        dimension_count_(auxiliary.embedding_set != nullptr
                             ? auxiliary.embedding_set->get_dimension_count()
                             : 0),
        budget_(max_memory_bytes),
        plan_(make_fit_plan(
            classifier.config(), examples, budget_, kMultiLabelComponentCount,
            sizeof(Sample) + MultiLabelSvm::kBytesPerExample + dimension_count_ * sizeof(float))),
        untrained_counts_(classifier.shared_config()) {}

  FittedWeights run() {
    if (auxiliary_.embedding_set != nullptr) {
      check_embedding_row_bytes(auxiliary_.embedding_set->get_token_count(), plan_.labels.size(),
                                budget_.embedding_row_bytes);
      embedder_.emplace(*auxiliary_.embedding_set, classifier_.config().labels());
    }
    if (auxiliary_.unlabelled_texts) {
      progress_("reading the unlabelled rows");
      unlabelled_texts_ =
          sample_unlabelled_texts(auxiliary_.unlabelled_texts, classifier_.config(), plan_,
                                  dimension_count_, budget_.unlabelled_bytes);
    }
    count_untrained_examples();
    dataset_.emplace(classifier_, examples_, plan_, unlabelled_texts_,
                     embedder_ ? &*embedder_ : nullptr,
                     Vocabulary(budget_.vocabulary_bytes, MultiLabelSvm::kFloatsPerColumn));
    MultiLabelCalibration calibration = validate("calibrating on held-out rows");
    if (!unlabelled_texts_.empty()) {
      teacher_ = std::move(calibration);
      calibration = validate("self-training");
    }
    progress_("fitting to all rows");
    return fit_all_examples(calibration);
  }

 private:
  // A fitted weight applies only to a feature that has a count. Missing counts are stored with the
  // fitted weights, so that the next fit replaces them.
  void count_untrained_examples() {
    if (classifier_.totals().pruned) {
      return;  // the missing features are probably those that were pruned
    }
    FeatureTable& feature_table = classifier_.feature_table();
    for_each_sampled_example(examples_, plan_, [&](const Example& example, std::size_t /*index*/) {
      const ModelConfig& config = classifier_.config();
      const std::span<const Feature> features =
          config.method().extract_features(config.tokenize(example.text, state_), state_.features);
      if (ranges::any_of(feature_table.find_rows(features, state_.row_ids),
                         [&](RowId row) { return feature_table.rows().get(row).empty(); })) {
        untrained_counts_.add(example.text, example.labels, state_);
      }
    });
    Totals totals = classifier_.totals();
    totals.add(untrained_counts_.totals());
    feature_table.add(*untrained_counts_.entries());
    classifier_.set_totals(std::move(totals));
  }

  [[nodiscard]] MultiLabelScores make_scores(bool has_students) const {
    return {label_count_, has_students ? kMultiLabelComponentCount
                          : embedder_  ? kStudentCountsTerm
                                       : kEmbeddingTerm};
  }

  MultiLabelCalibration validate(const std::string& step) {
    MultiLabelScores held_out = make_scores(teacher_.has_value());
    held_out.values.reserve(label_count_ * held_out.component_count *
                            ranges::count_if(plan_.sample, &SampledExample::is_scored));
    for (std::size_t fold = 0; fold < plan_.validation_fold_count; ++fold) {
      progress_(step);
      score_fold(fold, held_out);
    }
    return calibrate_labels(held_out, plan_.labels, dataset_->examples(), class_weight_);
  }

  // Appends the scored examples of `fold` to `held_out`.
  void score_fold(std::size_t fold, MultiLabelScores& held_out) {
    const std::size_t first_text = held_out.samples.size();
    for (const Sample& example : dataset_->examples()) {
      if (example.fold == fold && example.is_scored) {
        check_interrupt();
        held_out.add_text(example);
      }
    }
    const AuxiliaryComponents components =
        train_excluding(fold, [&](const MultiLabelSvm& svm, LabelId first_label) {
          set_block_scores(svm, first_label, first_text, held_out);
        });
    set_head_scores(components.head, kEmbeddingTerm, first_text, held_out);
    set_head_scores(components.student_head, kStudentEmbeddingTerm, first_text, held_out);
    if (components.student) {
      set_student_scores(*components.student, fold, first_text, held_out);
    }
  }

  // Trains every component on the examples outside `fold`. plan_.fold_count excludes nothing.
  AuxiliaryComponents train_excluding(
      std::size_t fold,
      const std::function<void(const MultiLabelSvm&, LabelId first_label)>& visit_block) {
    MultiLabelScores unlabelled = make_scores(false);
    if (teacher_) {
      unlabelled.values.reserve(label_count_ * unlabelled.component_count *
                                unlabelled_texts_.size());
      for (const Sample& sample : dataset_->unlabelled()) {
        check_interrupt();
        unlabelled.add_text(sample);
      }
    }
    MultiLabelSvm svm(*dataset_, fold);
    for (const LabelId first_label : list_blocks()) {
      svm.train_block(first_label);
      set_block_scores(svm, first_label, 0, unlabelled);
      visit_block(svm, first_label);
    }
    AuxiliaryComponents components;
    std::optional<DiscriminantStatistics> statistics;
    if (embedder_) {
      statistics = compute_statistics_excluding(fold);
      components.head = statistics->fit_one_vs_rest_head();
      set_head_scores(components.head, kEmbeddingTerm, 0, unlabelled);
    }
    if (teacher_) {
      std::vector<LabelList> pseudo_labels;
      CountAccumulator counts(classifier_.shared_config());
      for (std::size_t i = 0; i < unlabelled_texts_.size(); ++i) {
        check_interrupt();
        counts.add(
            {unlabelled_texts_[i], pseudo_labels.emplace_back(teacher_->predict(unlabelled, i))},
            state_);
      }
      components.student = std::make_unique<MultiLabelStudent>(counts, budget_.weight_cache_bytes);
      if (statistics) {
        add_embedded_texts(unlabelled.samples, pseudo_labels, label_count_, *statistics);
        components.student_head = statistics->fit_one_vs_rest_head();
      }
    }
    return components;
  }

  // Returns the first label of each block that has a label of the fit.
  [[nodiscard]] std::vector<LabelId> list_blocks() const {
    std::vector<LabelId> first_labels;
    for (const LabelId label : plan_.labels) {
      if (first_labels.empty() || label >= first_labels.back() + MultiLabelSvm::kBlockLabels) {
        first_labels.push_back(label);
      }
    }
    return first_labels;
  }

  [[nodiscard]] DiscriminantStatistics compute_statistics_excluding(std::size_t fold) const {
    std::vector<const Sample*> samples;
    std::vector<LabelList> labels;
    for (const Sample& example : dataset_->examples()) {
      if (example.fold != fold) {
        samples.push_back(&example);
        labels.push_back(example.labels);
      }
    }
    DiscriminantStatistics statistics(embedder_->vector_count(), label_count_ + 1);
    add_embedded_texts(samples, labels, label_count_, statistics);
    for (const LabelId label : plan_.labels) {
      if (const Sample& name = dataset_->label_names()[label]; !name.embedding.plain.empty()) {
        statistics.add_to_label(name.embedding.plain, label, kTextsPerName);
      }
    }
    return statistics;
  }

  // This and the next two functions set the scores of the texts from `first_text` on.
  void set_block_scores(const MultiLabelSvm& svm, LabelId first_label, std::size_t first_text,
                        MultiLabelScores& scores) const {
    const std::size_t lane_count =
        std::min(MultiLabelSvm::kBlockLabels, label_count_ - first_label);
    for (std::size_t text_index = first_text; text_index < scores.samples.size(); ++text_index) {
      check_interrupt();
      const MultiLabelSvm::Terms terms = svm.score(*scores.samples[text_index]);
      for (LabelId lane = 0; lane < lane_count; ++lane) {
        float* const components = scores.get_components(text_index, first_label + lane);
        components[kSvmTerm] = get_lane(terms.svm.data(), lane);
        components[kFrequentCountsTerm] = get_lane(terms.frequent_counts.data(), lane);
        components[kRareCountsTerm] = get_lane(terms.rare_counts.data(), lane);
        components[kCountBiasTerm] =
            static_cast<float>(svm.count_weights().get_bias(first_label + lane));
        components[kInterceptTerm] = 1;
      }
    }
  }

  void set_head_scores(const std::optional<LinearHead>& head, MultiLabelComponent component,
                       std::size_t first_text, MultiLabelScores& scores) const {
    std::vector<Float4> head_scores;
    for (std::size_t text_index = first_text; head && text_index < scores.samples.size();
         ++text_index) {
      check_interrupt();
      head->score(scores.samples[text_index]->embedding, embedder_->negation_labels(), head_scores);
      scores.set_component(text_index, component, head_scores.data());
    }
  }

  // The student has features that the dataset lacks, so it reads the texts again.
  void set_student_scores(MultiLabelStudent& student, std::size_t fold, std::size_t first_text,
                          MultiLabelScores& scores) {
    const auto first_sample = scores.samples.begin() + static_cast<std::ptrdiff_t>(first_text);
    for_each_sampled_example(examples_, plan_, [&](const Example& example, std::size_t index) {
      if (const Sample& sample = dataset_->examples()[dataset_->get_example_index(index)];
          sample.fold == fold && sample.is_scored) {
        scores.set_component(
            std::lower_bound(first_sample, scores.samples.end(), &sample) - scores.samples.begin(),
            kStudentCountsTerm, student.score(classifier_.config().tokenize(example.text, state_)));
      }
    });
  }

  // Returns the parameters, with biases that lack the terms of the components.
  MultiLabelFitParameters make_parameters(const MultiLabelCalibration& calibration) {
    const Totals& totals = classifier_.totals();
    const auto make_label_parameters = [&](LabelId label) {
      const LabelTotals untrained = untrained_counts_.totals().get_label(label);
      return MultiLabelFitParameters::LabelParameters{
          .texts = static_cast<double>(untrained.texts),
          .tokens = static_cast<double>(untrained.tokens),
          .text_snapshot = static_cast<double>(totals.get_label(label).texts)};
    };
    MultiLabelFitParameters parameters{calibration.coefficients[kRareCountsTerm],
                                       calibration.competition,
                                       make_label_parameters(kAllTextsLabel)};
    parameters.labels.resize(label_count_);
    const CountWeights count_weights(totals);
    for (const LabelId label : plan_.labels) {
      auto& label_parameters = parameters.labels[label] = make_label_parameters(label);
      label_parameters.threshold = calibration.thresholds[label];
      label_parameters.bias = calibration.coefficients[kInterceptTerm] +
                              calibration.offsets[label] - count_weights.get_bias(label);
    }
    return parameters;
  }

  FittedWeights fit_all_examples(const MultiLabelCalibration& calibration) {
    const Coefficients& coefficients = calibration.coefficients;
    MultiLabelFitParameters parameters = make_parameters(calibration);
    // The validation scores have been freed, which leaves their memory.
    MultiLabelWeights weights(dataset_->vocabulary(),
                              budget_.validation_bytes / 2 / list_blocks().size());
    CountWeights count_weights;
    const AuxiliaryComponents components =
        train_excluding(plan_.fold_count, [&](const MultiLabelSvm& svm, LabelId first_label) {
          weights.add_block(svm, first_label, calibration);
          count_weights = svm.count_weights();
        });
    for (const LabelId label : plan_.labels) {
      parameters.labels[label].bias += coefficients[kCountBiasTerm] * count_weights.get_bias(label);
    }

    std::vector<EntryStreamPtr> streams;
    streams.push_back(weights.make_entries(classifier_.feature_table()));
    streams.push_back(convert_to_fitted_counts(untrained_counts_.entries()));
    if (components.student) {
      streams.push_back(
          components.student->make_entries(static_cast<float>(coefficients[kStudentCountsTerm])));
    }
    if (components.head) {
      LinearHead head(embedder_->vector_count(), label_count_);
      head.add(*components.head, static_cast<float>(coefficients[kEmbeddingTerm]));
      if (components.student_head) {
        head.add(*components.student_head, static_cast<float>(coefficients[kStudentEmbeddingTerm]));
      }
      for (const LabelId label : plan_.labels) {
        parameters.labels[label].bias += get_lane(head.bias.data(), label);
      }
      streams.push_back(make_embedding_entries(*embedder_, std::move(head), label_count_));
    }
    return {SortedRun(*merge_streams(std::move(streams))),
            parameters.serialize(),
            auxiliary_.embedding_set_name,
            {.validation_accuracy = calibration.micro_f1}};
  }

  Classifier& classifier_;
  const ExampleSource& examples_;
  const ProgressCallback& progress_;
  const AuxiliaryData& auxiliary_;
  ClassWeight class_weight_;
  std::size_t label_count_;
  std::size_t dimension_count_;  // of the embeddings
  FitMemoryBudget budget_;
  FitPlan plan_;
  BulkCounter untrained_counts_;
  std::optional<TextEmbedder> embedder_;
  std::vector<std::string> unlabelled_texts_;
  std::optional<MultiLabelDataset> dataset_;
  std::optional<MultiLabelCalibration> teacher_;  // the calibration without the students
  ScoringState state_;
};

}  // namespace

FittedWeights fit_multi_label_weights(Classifier& classifier, const ExampleSource& examples,
                                      const ProgressCallback& progress,
                                      std::size_t max_memory_bytes, const AuxiliaryData& auxiliary,
                                      ClassWeight class_weight) {
  return MultiLabelFitter(classifier, examples, progress, max_memory_bytes, auxiliary, class_weight)
      .run();
}

}  // namespace connotation
