#include "core/evaluation/suggestions.hpp"

#include <algorithm>
#include <cmath>

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"
#include "core/evaluation/facility_location.hpp"
#include "core/evaluation/text_similarity.hpp"
#include "core/training/example.hpp"

namespace connotation {
namespace {

// The texts with the very smallest margins resemble each other, or are outliers. So the margin only
// selects the candidates, and the suggestions are the candidates that best represent the others.
constexpr std::size_t kCandidatesPerSuggestion = 4;
constexpr std::size_t kTextsPerCandidate = 4;

// The similarity matrix is quadratic in this.
constexpr std::size_t kMaxCandidates = 3072;

// The least distance of a label's probability from its threshold, as a fraction of the range on
// that side of the threshold.
double compute_multi_label_margin(const Classifier& classifier, const Prediction& prediction) {
  double margin = 1;
  for (LabelId label = 0; label < prediction.scores.size(); ++label) {
    const double threshold = classifier.get_threshold(label);
    const double distance = prediction.probability(label) - threshold;
    if (const double range = distance < 0 ? threshold : 1 - threshold; range > 0) {
      margin = std::min(margin, std::abs(distance) / range);
    }
  }
  return margin;
}

Suggestion make_suggestion(std::size_t text_index, const Classifier& classifier,
                           const Prediction* prediction) {
  if (prediction == nullptr) {
    return {text_index, std::nullopt, std::nullopt};
  }
  if (classifier.config().settings().multi_label) {
    return {text_index, prediction->get_top_label(),
            compute_multi_label_margin(classifier, *prediction)};
  }
  const std::vector<RankedLabel> top_labels = prediction->rank_labels(2);
  const double second_probability = top_labels.size() > 1 ? top_labels[1].probability : 0;
  return {text_index, prediction->get_top_label(),
          prediction->get_top_probability() - second_probability};
}

}  // namespace

std::vector<Suggestion> suggest_texts(std::span<const std::string_view> texts,
                                      std::size_t max_count,
                                      const std::function<Classifier&()>& get_classifier,
                                      const EmbeddingSet* embedding_set) {
  CONNOTATION_ASSERT(max_count <= kMaxSuggestions);
  const ModelConfigPtr config = get_classifier().shared_config();
  std::vector<Suggestion> candidates;
  ScoringState state;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    check_interrupt();
    if (count_words(config->tokenize(texts[i], state)) > 0) {
      Classifier& classifier = get_classifier();
      candidates.push_back(make_suggestion(i, classifier, classifier.predict(texts[i], state)));
    }
  }

  // A text without a prediction is as uncertain as a tie, so all such texts are candidates.
  const auto unpredicted_count = static_cast<std::size_t>(
      std::count_if(candidates.begin(), candidates.end(),
                    [](const Suggestion& candidate) { return !candidate.margin; }));
  const std::size_t candidate_count =
      std::max({kCandidatesPerSuggestion * max_count, candidates.size() / kTextsPerCandidate,
                unpredicted_count});
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Suggestion& a, const Suggestion& b) { return a.margin < b.margin; });
  candidates.resize(std::min({candidates.size(), candidate_count, kMaxCandidates}));

  std::vector<std::string_view> candidate_texts;
  candidate_texts.reserve(candidates.size());
  for (const Suggestion& candidate : candidates) {
    candidate_texts.push_back(texts[candidate.text_index]);
  }
  const std::vector<float> similarities =
      compute_similarities(candidate_texts, *config, embedding_set);
  std::vector<Suggestion> suggestions;
  for (const std::size_t i : choose_representatives(similarities, candidates.size(), max_count)) {
    suggestions.push_back(candidates[i]);
  }
  return suggestions;
}

}  // namespace connotation
