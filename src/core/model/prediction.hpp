// The per-label scores of a text, and the probabilities and predicted label derived from them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/format/column_layout.hpp"
#include "core/model/label_set.hpp"

namespace connotation {

// The labels that have a threshold of their own.
using LabelThresholds = std::map<LabelId, double>;

struct RankedLabel {
  LabelId label;
  double probability;
};

// `scores` must not be empty.
double find_max_score(std::span<const double> scores);

struct Prediction {
  std::vector<double> scores;  // -infinity for an excluded label
  bool one_vs_rest = false;    // probabilities are per-label sigmoids instead of a softmax

  [[nodiscard]] double probability(LabelId label) const;
  [[nodiscard]] double get_top_probability() const;

  // Returns the probability of `answer` or, without one, the highest.
  [[nodiscard]] double get_answer_probability(std::optional<LabelId> answer) const {
    return answer ? probability(*answer) : get_top_probability();
  }

  // Returns the label with the highest score, or std::nullopt on a tie.
  [[nodiscard]] std::optional<LabelId> get_top_label() const;

  // Returns get_top_label() if its probability is at least `threshold`, or else std::nullopt. With
  // one_vs_rest, no other label may meet `threshold`.
  [[nodiscard]] std::optional<LabelId> predict_label(double threshold) const;

  // Returns the most probable label that reaches its own threshold. If none does, returns the most
  // probable one without its own, if that reaches `threshold`.
  [[nodiscard]] std::optional<LabelId> predict_label(double threshold,
                                                     const LabelThresholds& label_thresholds) const;

  // Returns the `top_k` most probable labels that are not excluded, in descending order.
  [[nodiscard]] std::vector<RankedLabel> rank_labels(std::size_t top_k = kMaxLabels) const;
};

}  // namespace connotation
