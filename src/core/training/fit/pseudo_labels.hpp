// The probability of each label for each unlabelled text.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace connotation {

class PseudoLabels {
 public:
  // Takes the softmax of each row of `logits`, which is indexed by text and then by label. A row
  // must have a finite logit, and -infinity excludes a label.
  PseudoLabels(std::vector<float> logits, std::size_t label_count);

  [[nodiscard]] std::span<const float> get_probabilities(std::size_t text_index) const {
    return std::span(probabilities_).subspan(text_index * label_count_, label_count_);
  }

  // The mean probability of each label.
  [[nodiscard]] const std::vector<double>& proportions() const { return proportions_; }

  // Shifts each label's logits, by Sinkhorn's algorithm, until proportions() nears `targets`.
  void match_proportions(std::span<const double> targets);

 private:
  void rescale(std::span<const float> label_factors);

  std::size_t label_count_;
  std::vector<float> probabilities_;
  std::vector<double> proportions_;
};

}  // namespace connotation
