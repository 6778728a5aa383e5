// Collects the nonzero weights of a multi-label fit, and converts them to stored rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/training/fit/fitted_rows.hpp"
#include "core/training/fit/multi_label_calibration.hpp"
#include "core/training/fit/multi_label_svm.hpp"

namespace connotation {

class MultiLabelWeights {
 public:
  // Keeps the largest weights of each block that fit in `max_block_bytes`. `vocabulary` must
  // outlive this object.
  MultiLabelWeights(const Vocabulary& vocabulary, std::size_t max_block_bytes);

  // Adds the current block of `svm`, which starts at `first_label`.
  void add_block(const MultiLabelSvm& svm, LabelId first_label,
                 const MultiLabelCalibration& calibration);

  // Returns an entry for each feature of the vocabulary, with its counts in `feature_table`. This
  // object and `feature_table` must outlive the stream.
  EntryStreamPtr make_entries(const FeatureTable& feature_table) const;

 private:
  struct QuantizedWeight {
    std::uint32_t position;  // in `columns_`
    std::uint16_t label;
    std::int16_t value;
  };

  const Vocabulary& vocabulary_;
  std::size_t max_block_size_;
  std::vector<KeyAndColumn> columns_;
  std::vector<std::vector<QuantizedWeight>> blocks_;  // each in order of position and label
};

}  // namespace connotation
