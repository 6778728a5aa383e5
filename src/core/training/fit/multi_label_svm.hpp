// One-vs-rest linear SVMs for a multi-label fit, with the squared hinge loss and dual coordinate
// descent as in linear_svm.hpp.
//
// As in NB-SVM, a feature is regularized less the more its counts say about a label, here for each
// label separately. That leaves most weights near 0. The labels are trained one block at a time, so
// memory does not grow with their number.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/common/float4.hpp"
#include "core/methods/multi_label/count_weights.hpp"
#include "core/training/fit/multi_label_dataset.hpp"

namespace connotation {

class MultiLabelSvm {
 public:
  static constexpr std::size_t kBlockVectors = 4;  // a cache line
  static constexpr std::size_t kBlockLabels = kBlockVectors * kFloat4Lanes;
  using Block = std::array<Float4, kBlockVectors>;

  // The memory that it takes.
  static constexpr std::size_t kFloatsPerColumn = 3 * kBlockLabels + 1;
  static constexpr std::size_t kBytesPerExample = 2 * sizeof(Block) + 3 * sizeof(std::uint32_t);

  // The weights of a column, or their sums over a text, for the labels of the current block.
  struct Terms {
    Block svm;
    Block frequent_counts;  // from CountWeights, for features that the examples have repeatedly
    Block rare_counts;      // the same for features that they have once
  };

  // Trains on the examples outside `fold`. `dataset` must outlive this object.
  MultiLabelSvm(const MultiLabelDataset& dataset, std::size_t fold);

  // Replaces the current block with that of the labels from `first_label`.
  void train_block(LabelId first_label);

  [[nodiscard]] Terms get_weights(std::uint32_t column) const;
  [[nodiscard]] Terms score(const MultiLabelDataset::Sample& sample) const;

  // From the counts of the examples.
  [[nodiscard]] const CountWeights& count_weights() const { return count_weights_; }

 private:
  // Per column, the SVM's weights and then their prior variances.
  [[nodiscard]] Float4* get_column_state(std::uint32_t column) {
    return &columns_[column * 2 * kBlockVectors];
  }

  void count_block(LabelId first_label);
  void initialize_columns(LabelId first_label);
  void add_name_priors(LabelId first_label);
  void update_example(std::uint32_t index, bool is_first_epoch);

  const MultiLabelDataset& dataset_;
  std::vector<const MultiLabelDataset::Sample*> examples_;
  std::vector<float> total_counts_;  // by column
  Totals totals_;
  CountWeights count_weights_;
  float mean_squared_norm_ = 1;

  // Of the current block.
  Block positive_diagonals_{};
  std::vector<std::uint16_t> label_masks_;  // by example; bit i is lane i
  HugePageVector<Float4> columns_;
  HugePageVector<Float4> column_counts_;  // the counts, and then the weights from them
  HugePageVector<Float4>
      example_states_;  // per example, the dual variables and then its squared norms
};

}  // namespace connotation
