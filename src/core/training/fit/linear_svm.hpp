// One-vs-rest linear SVMs with the squared hinge (L2) loss, trained by dual coordinate descent
// (Hsieh et al., 2008, as in LIBLINEAR). Each step updates all labels, four per SIMD vector.
//
// A label index is a position among the labels in the fit, not a LabelId.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "core/common/float4.hpp"
#include "core/common/huge_page_allocator.hpp"

namespace connotation {

// Zero-fills in chunks: with many labels, a single fill would delay cancellation by seconds.
HugePageVector<Float4> make_zero_vectors(std::size_t count);

// Not std::shuffle, which differs between standard libraries.
void shuffle_indexes(std::span<std::uint32_t> indexes, std::minstd_rand& random);

// Texts as sparse vectors, in compressed sparse row form.
struct SparseDataset {
  struct SparseElement {
    std::uint32_t feature;
    float value;
  };

  struct Sample {
    std::uint64_t hash;  // hash_words() of the text; determines the training order
    std::uint32_t first_element;
    std::uint32_t element_count;
    std::uint32_t label_index;
    float squared_norm;              // of the elements, plus `private_squared_norm`
    std::uint32_t tie_break = 0;     // orders texts that have the same words
    float private_squared_norm = 0;  // of features that no other text has, which get no element
    float weight = 1;                // multiplies the loss
  };

  HugePageVector<SparseElement> elements;
  std::vector<Sample> samples;

  [[nodiscard]] std::span<const SparseElement> get_elements(const Sample& sample) const {
    return {elements.data() + sample.first_element, sample.element_count};
  }
};

// There is no bias term: it would cancel the frequent features, and so mispredict texts that lack
// them.
class LinearSvm {
 public:
  LinearSvm(SparseDataset dataset, std::size_t feature_count, std::size_t label_count);

  // Runs `epoch_count` epochs, warm-started from the previous call. `c` is the SVM parameter C,
  // relative to the mean squared norm of the samples: higher values regularize less.
  void train(double c, int epoch_count);

  // Returns the margin of each label index. The result is valid until the next call.
  const Float4* compute_margins(std::span<const SparseDataset::SparseElement> elements);

  [[nodiscard]] float get_weight(std::uint32_t feature, std::size_t label_index) const {
    return get_lane(&weights_[feature * vector_count_], label_index);
  }

 private:
  void prefetch_sample(std::size_t index) const;
  void update_sample(std::size_t index, float diagonal);

  SparseDataset dataset_;
  std::size_t vector_count_;
  float mean_squared_norm_ = 0;
  std::vector<float> diagonal_scales_;
  std::vector<std::uint32_t> order_;
  std::minstd_rand random_;
  HugePageVector<Float4> weights_;
  HugePageVector<Float4> duals_;
  std::vector<Float4> margins_;
};

}  // namespace connotation
