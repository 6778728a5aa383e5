// Seeded texts with several labels, and multi-label models of them.
#pragma once

#include <cstddef>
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

struct TaggedText {
  std::string text;
  LabelList labels;
  double weight = 1;
};
using TaggedCorpus = std::vector<TaggedText>;

inline constexpr int kKeywordsPerTag = 4;

// Prefixes are features, so the keywords differ in their first three characters.
inline std::string make_tag_keyword(LabelId label, std::int64_t variant) {
  const std::int64_t index = std::int64_t{label} * kKeywordsPerTag + variant;
  return {static_cast<char>('b' + index % 20), static_cast<char>('b' + index / 20), 'q', 'x'};
}

// Each text has up to two labels, a keyword for each of them, and four other words.
inline TaggedCorpus generate_tagged_corpus(std::uint64_t seed, int text_count, int label_count) {
  Random random(seed);
  TaggedCorpus corpus(text_count);
  for (TaggedText& example : corpus) {
    std::vector<LabelId> labels(random.draw_integer(0, 2));
    for (LabelId& label : labels) {
      label = random.draw_integer(0, label_count - 1);
      example.text += make_tag_keyword(label, random.draw_integer(0, kKeywordsPerTag - 1)) + " ";
    }
    example.labels = LabelList(std::move(labels));
    for (int i = 0; i < 4; ++i) {
      example.text += " w" + std::to_string(random.draw_integer(10, 60));
    }
  }
  return corpus;
}

inline void train_tagged(Classifier& model, const TaggedCorpus& corpus, int count_delta = 1) {
  CountAccumulator accumulator(model.shared_config());
  for (const TaggedText& example : corpus) {
    accumulator.add({example.text, example.labels, count_delta}, scoring_state);
  }
  Totals totals = model.totals();
  totals.add(accumulator.totals());
  model.feature_table().add(*accumulator.counts().drain());
  model.set_totals(totals);
}

inline Classifier make_tagger(const TaggedCorpus& corpus, int label_count) {
  std::vector<std::string> names(label_count);
  for (int label = 0; label < label_count; ++label) {
    names[label] = "tag" + std::to_string(label);
  }
  Settings settings;
  settings.labels = LabelSet(names);
  settings.multi_label = true;
  settings.threshold = kDefaultMultiLabelThreshold;
  Classifier model(std::make_shared<ModelConfig>(settings));
  train_tagged(model, corpus);
  return model;
}

struct TaggedFitOptions {
  std::size_t max_memory_bytes = kDefaultFitMemoryBytes;
  AuxiliaryData auxiliary = {};
  ClassWeight class_weight = ClassWeight::none;
};

// Adds the fit to `model`, and returns it. `model` must have been trained on `corpus`.
inline FittedWeights fit_tagger(Classifier& model, const TaggedCorpus& corpus,
                                const TaggedFitOptions& options = {}) {
  const auto examples = [&](const ExampleVisitor& visit) {
    for (const TaggedText& example : corpus) {
      visit({example.text, example.labels, example.weight});
    }
  };
  FittedWeights fitted = fit_weights(
      model, examples, [](const std::string& /*step*/) {}, options.max_memory_bytes,
      options.auxiliary, options.class_weight);
  Totals totals = model.totals();
  fitted.copy_to(totals);
  model.feature_table().add(*fitted.weights.entries());
  model.set_totals(totals);
  return fitted;
}

inline LabelList predict_tags(Classifier& model, const std::string& text) {
  const Prediction* prediction = model.predict(text, scoring_state);
  return prediction != nullptr ? LabelList(model.select_labels(*prediction)) : LabelList();
}

inline double compute_tagger_f1(Classifier& model, const TaggedCorpus& corpus) {
  double correct_count = 0;
  double label_count = 0;
  for (const TaggedText& example : corpus) {
    const LabelList predicted = predict_tags(model, example.text);
    for (const LabelId label : predicted) {
      correct_count += example.labels.contains(label) ? 1 : 0;
    }
    label_count += static_cast<double>(predicted.size() + example.labels.size());
  }
  return 2 * correct_count / label_count;
}

}  // namespace connotation::testing_model
