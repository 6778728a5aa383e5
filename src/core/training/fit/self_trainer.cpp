#include "core/training/fit/self_trainer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <functional>
#include <numeric>
#include <utility>

#include "core/common/interrupt.hpp"
#include "core/common/ranges.hpp"
#include "core/format/feature_removal.hpp"
#include "core/methods/bayes/embedding_scorer.hpp"
#include "core/training/count_accumulator.hpp"

namespace connotation {
namespace {

// The teacher's logits are multiplied by this, which sharpens the first pseudo-labels.
constexpr float kSharpening = 1.5F;

// The second pseudo-labels add this multiple of the student's embedding score to the teacher's.
constexpr float kStudentHeadWeight = 1.2F;

// In the student's embedding head, the unlabelled texts together weigh as this many examples.
constexpr float kMaxUnlabelledWeight = 500;

// For speed, a text does not count for a label with less than this part of its top probability.
constexpr float kMinRelativeProbability = 0.03F;

// The naive Bayes student is trained on this fraction of each label's texts, the most probable.
constexpr double kConfidentFraction = 0.6;
constexpr double kMinFeatureCount = 2;

// The pseudo-labels are made to have the proportions of the examples, with this additive smoothing.
// A teacher of many examples is unbiased enough to detect other proportions, so its own count half
// at kHalfTrustExamples.
constexpr double kProportionSmoothing = 2;
constexpr double kHalfTrustExamples = 500;

std::vector<double> estimate_proportions(std::span<const double> predicted,
                                         std::span<const double> example_counts) {
  const double example_count = std::accumulate(example_counts.begin(), example_counts.end(), 0.0);
  std::vector<double> proportions(example_counts.size());
  ranges::transform(example_counts, proportions.begin(),
                    [](double count) { return count > 0 ? count + kProportionSmoothing : 0; });
  const double total = std::accumulate(proportions.begin(), proportions.end(), 0.0);
  for (std::size_t label = 0; label < proportions.size(); ++label) {
    proportions[label] = std::lerp(proportions[label] / total, predicted[label],
                                   example_count / (example_count + kHalfTrustExamples));
  }
  return proportions;
}

}  // namespace

SelfTrainer::SelfTrainer(ModelConfigPtr config, std::vector<std::string> texts,
                         TextEmbedder* embedder, std::size_t max_cache_bytes)
    : config_(std::move(config)),
      label_count_(config_->labels().size()),
      max_cache_bytes_(max_cache_bytes),
      texts_(std::move(texts)) {
  if (embedder == nullptr) {
    embeddings_.resize(texts_.size());
    return;
  }
  embeddings_.reserve(texts_.size());
  std::vector<const DenseVector*> vectors;
  for (const std::string& text : texts_) {
    vectors.push_back(
        &embeddings_.emplace_back(embedder->embed(config_->tokenize(text, state_))).plain);
  }
  scatter_.emplace(embedder->vector_count(), label_count_).add_to_scatter(vectors);
}

Student SelfTrainer::train_student(const Teacher& teacher) {
  std::vector<float> logits(texts_.size() * label_count_, -std::numeric_limits<float>::infinity());
  for (std::size_t i = 0; i < texts_.size(); ++i) {
    check_interrupt();
    teacher.score(config_->tokenize(texts_[i], state_), embeddings_[i],
                  std::span(logits).subspan(i * label_count_, label_count_));
  }
  const std::vector<double> proportions = estimate_proportions(
      PseudoLabels(logits, label_count_).proportions(), teacher.example_counts);
  const auto make_pseudo_labels = [&](float factor) {
    std::vector<float> scaled_logits(logits.size());
    ranges::transform(logits, scaled_logits.begin(), [&](float logit) { return factor * logit; });
    PseudoLabels pseudo_labels(std::move(scaled_logits), label_count_);
    pseudo_labels.match_proportions(proportions);
    return pseudo_labels;
  };

  Student student;
  if (teacher.statistics != nullptr) {
    student.embedding_head = train_head(teacher, make_pseudo_labels(kSharpening));
    const std::optional<PolarLabels> negation_labels = find_negation_labels(config_->labels());
    std::vector<Float4> scores;
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      check_interrupt();
      student.embedding_head->score(embeddings_[i], negation_labels, scores);
      for (LabelId label = 0; label < label_count_; ++label) {
        logits[i * label_count_ + label] += kStudentHeadWeight * get_lane(scores.data(), label);
      }
    }
  }
  train_bayes_model(make_pseudo_labels(1), student);
  return student;
}

LinearHead SelfTrainer::train_head(const Teacher& teacher,
                                   const PseudoLabels& pseudo_labels) const {
  DiscriminantStatistics unlabelled = *scatter_;
  for (std::size_t i = 0; i < texts_.size(); ++i) {
    check_interrupt();
    const std::span<const float> probabilities = pseudo_labels.get_probabilities(i);
    const float min_probability =
        kMinRelativeProbability * *std::max_element(probabilities.begin(), probabilities.end());
    float total = 0;
    for (const float probability : probabilities) {
      total += probability >= min_probability ? probability : 0;
    }
    for (LabelId label = 0; label < label_count_; ++label) {
      if (probabilities[label] >= min_probability) {
        unlabelled.add_to_label(embeddings_[i].plain, label, probabilities[label] / total);
      }
    }
  }
  DiscriminantStatistics statistics = *teacher.statistics;
  statistics.add(unlabelled,
                 std::min(kMaxUnlabelledWeight / static_cast<float>(texts_.size()), 1.0F));
  return statistics.fit_head();
}

void SelfTrainer::train_bayes_model(const PseudoLabels& pseudo_labels, Student& student) {
  // For each label, the probability and the index of the texts for which it is the top label.
  std::vector<std::vector<std::pair<float, std::size_t>>> candidates(label_count_);
  for (std::size_t i = 0; i < texts_.size(); ++i) {
    const std::span<const float> probabilities = pseudo_labels.get_probabilities(i);
    const auto top = std::max_element(probabilities.begin(), probabilities.end());
    candidates[top - probabilities.begin()].emplace_back(*top, i);
  }
  CountAccumulator accumulator(config_);
  for (LabelId label = 0; label < label_count_; ++label) {
    auto& texts = candidates[label];
    const double expected_count = pseudo_labels.proportions()[label] * std::ssize(texts_);
    std::sort(texts.begin(), texts.end(), std::greater());
    texts.resize(std::min(
        texts.size(), static_cast<std::size_t>(std::ceil(kConfidentFraction * expected_count))));
    for (const auto& [probability, text_index] : texts) {
      check_interrupt();
      accumulator.add({texts_[text_index], label}, state_);
    }
  }
  if (accumulator.totals().count_trained_labels() < 2) {
    return;
  }
  student.counts.emplace(*remove_features(accumulator.counts().drain(), [](SparseRow row) {
    return get_total_count(row) < kMinFeatureCount;
  }));
  student.bayes_model.emplace(config_, *student.counts->entries(), accumulator.totals(),
                              max_cache_bytes_);
}

}  // namespace connotation
