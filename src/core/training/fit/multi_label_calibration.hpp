// Turns the component scores of held-out texts into calibrated logits and thresholds.
//
// Logistic regression over (text, label) pairs fits one coefficient per component. It uses only the
// pairs with the highest scores: the many others are never answers, but would dominate the loss.
// Each label then gets a shrunken offset. A last regression, over all pairs, fits a common slope
// and intercept, and a coefficient for the text's highest logit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/training/fit/class_weight.hpp"
#include "core/training/fit/multi_label_dataset.hpp"
#include "core/training/fit/stacking.hpp"

namespace connotation {

// Indexes into Coefficients.
enum MultiLabelComponent : std::uint8_t {
  kSvmTerm,
  kFrequentCountsTerm,
  kRareCountsTerm,
  kCountBiasTerm,
  kInterceptTerm,         // always 1
  kEmbeddingTerm,         // discriminant analysis of the embeddings of the examples
  kStudentCountsTerm,     // the weights from the counts of the pseudo-labelled texts
  kStudentEmbeddingTerm,  // discriminant analysis that includes those texts
  kMultiLabelComponentCount
};

// The component scores of some texts.
struct MultiLabelScores {
  std::size_t label_count;
  std::size_t component_count;
  std::vector<const MultiLabelDataset::Sample*> samples = {};
  std::vector<float> values = {};  // by text, then LabelId, then component

  // Appends a text whose scores are 0.
  void add_text(const MultiLabelDataset::Sample& sample) {
    samples.push_back(&sample);
    values.resize(values.size() + label_count * component_count);
  }

  // `scores` is indexed by LabelId.
  void set_component(std::size_t text_index, MultiLabelComponent component, const Float4* scores) {
    for (LabelId label = 0; label < label_count; ++label) {
      get_components(text_index, label)[component] = get_lane(scores, label);
    }
  }

  [[nodiscard]] float* get_components(std::size_t text_index, LabelId label) {
    return &values[(text_index * label_count + label) * component_count];
  }
  [[nodiscard]] const float* get_components(std::size_t text_index, LabelId label) const {
    return &values[(text_index * label_count + label) * component_count];
  }
};

struct MultiLabelCalibration {
  std::vector<LabelId> labels;  // those of the fit; the vectors below are indexed by LabelId
  Coefficients coefficients;
  std::vector<double> offsets;
  double competition = 0;  // as in MultiLabelFitParameters
  std::vector<double> thresholds;
  std::optional<double> micro_f1 = {};  // of the held-out texts

  // Sets the elements of `logits` for `labels`, and returns their maximum before competition.
  double compute_logits(const MultiLabelScores& scores, std::size_t text_index,
                        std::span<double> logits) const;

  // Returns the labels that reach their thresholds.
  [[nodiscard]] LabelList predict(const MultiLabelScores& scores, std::size_t text_index) const;
};

// Without texts in `held_out`, the result adds the other components to the unchanged scores from
// the counts. `examples` determine the labels' frequencies.
MultiLabelCalibration calibrate_labels(const MultiLabelScores& held_out,
                                       std::vector<LabelId> labels,
                                       std::span<const MultiLabelDataset::Sample> examples,
                                       ClassWeight class_weight);

}  // namespace connotation
