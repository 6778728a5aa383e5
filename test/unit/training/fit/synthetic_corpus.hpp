// Seeded labelled texts for the tests of fitting.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/classifier/classifier.hpp"
#include "core/training/count_accumulator.hpp"
#include "core/training/fit/fitter.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {

using Corpus = std::vector<std::pair<std::string, LabelId>>;

inline constexpr LabelId kSyntheticLabelCount = 3;

// Each text has eight words of skewed frequency, and `indicative_thirds` of them are drawn from
// those of its label. Label 0 has half of the texts.
inline Corpus generate_corpus(std::uint64_t seed, int text_count, int indicative_thirds = 1) {
  Random random(seed);
  Corpus corpus(text_count);
  for (auto& [text, label] : corpus) {
    label = std::max<std::int64_t>(random.draw_integer(-1, kSyntheticLabelCount - 1), 0);
    for (int i = 0; i < 8; ++i) {
      const std::int64_t rank = random.draw_integer(0, random.draw_integer(0, 200));
      const bool indicates_label = random.draw_integer(0, 2) < indicative_thirds;
      text += " w" +
              std::to_string(indicates_label ? rank - rank % kSyntheticLabelCount + label : rank);
    }
  }
  return corpus;
}

inline ExampleSource make_source(const Corpus& corpus) {
  return [&corpus](const ExampleVisitor& visit) {
    for (const auto& [text, label] : corpus) {
      visit({text, label});
    }
  };
}

inline void train_corpus(Classifier& model, const Corpus& corpus, int count_delta = 1) {
  CountAccumulator accumulator(model.shared_config());
  for (const auto& [text, label] : corpus) {
    accumulator.add({text, label, count_delta}, scoring_state);
  }
  Totals totals = model.totals();
  totals.add(accumulator.totals());
  model.feature_table().add(*accumulator.counts().drain());
  model.set_totals(totals);
}

inline Classifier make_classifier(const Corpus& corpus, int multiplicity = 1) {
  Settings settings;
  settings.labels = LabelSet(std::vector<std::string>{"a", "b", "c"});
  Classifier model(std::make_shared<ModelConfig>(settings));
  train_corpus(model, corpus, multiplicity);
  return model;
}

inline FittedWeights fit_corpus(Classifier& model, const Corpus& corpus,
                                std::size_t max_memory_bytes = kDefaultFitMemoryBytes,
                                const AuxiliaryData& auxiliary = {}) {
  return fit_weights(
      model, make_source(corpus), [](const std::string& /*step*/) {}, max_memory_bytes, auxiliary);
}

inline void add_fit(Classifier& model, const Corpus& corpus, const AuxiliaryData& auxiliary = {}) {
  const FittedWeights fitted = fit_corpus(model, corpus, kDefaultFitMemoryBytes, auxiliary);
  Totals totals = model.totals();
  fitted.copy_to(totals);
  model.feature_table().add(*fitted.weights.entries());
  model.set_totals(totals);
}

struct Metrics {
  double accuracy = 0;
  double log_loss = 0;
};

// A text without a prediction gets equal probabilities.
inline Metrics evaluate_model(Classifier& model, const Corpus& corpus) {
  Metrics metrics;
  for (const auto& [text, label] : corpus) {
    const Prediction* prediction = model.predict(text, scoring_state);
    const bool is_correct = prediction != nullptr && prediction->get_top_label() == label;
    metrics.accuracy += (is_correct ? 1.0 : 0.0) / std::ssize(corpus);
    metrics.log_loss -= std::log(prediction != nullptr ? prediction->probability(label)
                                                       : 1.0 / kSyntheticLabelCount) /
                        std::ssize(corpus);
  }
  return metrics;
}

}  // namespace connotation::testing_model
