#include "core/training/fit/multi_label_weights.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

#include "core/common/interrupt.hpp"
#include "core/methods/multi_label/fit_parameters.hpp"

namespace connotation {

MultiLabelWeights::MultiLabelWeights(const Vocabulary& vocabulary, std::size_t max_block_bytes)
    : vocabulary_(vocabulary),
      max_block_size_(max_block_bytes / sizeof(QuantizedWeight)),
      columns_(sort_columns_by_key(vocabulary)) {}

void MultiLabelWeights::add_block(const MultiLabelSvm& svm, LabelId first_label,
                                  const MultiLabelCalibration& calibration) {
  constexpr float kMaxValue = std::numeric_limits<std::int16_t>::max();
  const std::span<const LabelId> labels(
      std::lower_bound(calibration.labels.begin(), calibration.labels.end(), first_label),
      std::lower_bound(calibration.labels.begin(), calibration.labels.end(),
                       first_label + MultiLabelSvm::kBlockLabels));
  const auto get_factor = [&](MultiLabelComponent component) {
    return static_cast<float>(calibration.coefficients[component] / kMultiLabelWeightUnit);
  };
  std::vector<QuantizedWeight>& block = blocks_.emplace_back();
  float min_magnitude = 0.5F;
  for (std::uint32_t position = 0; position < columns_.size(); ++position) {
    check_interrupt_at(position);
    const MultiLabelSvm::Terms terms = svm.get_weights(columns_[position].second);
    MultiLabelSvm::Block sum{};
    add_scaled_vectors(terms.svm, get_factor(kSvmTerm), sum);
    add_scaled_vectors(terms.frequent_counts, get_factor(kFrequentCountsTerm), sum);
    add_scaled_vectors(terms.rare_counts, get_factor(kRareCountsTerm), sum);
    for (const LabelId label : labels) {
      if (const float value = get_lane(sum.data(), label - first_label);
          std::abs(value) > min_magnitude) {
        block.push_back(
            {position, static_cast<std::uint16_t>(label),
             static_cast<std::int16_t>(std::lrint(std::clamp(value, -kMaxValue, kMaxValue)))});
      }
    }
    while (block.size() > max_block_size_) {
      min_magnitude = 2 * min_magnitude + 0.5F;
      std::erase_if(block, [&](const QuantizedWeight& weight) {
        return static_cast<float>(std::abs(weight.value)) < min_magnitude;
      });
    }
  }
  block.shrink_to_fit();
}

EntryStreamPtr MultiLabelWeights::make_entries(const FeatureTable& feature_table) const {
  return make_callback_stream([this, &feature_table, position = std::uint32_t{0},
                               next_indexes = std::vector<std::size_t>(blocks_.size()),
                               row = std::string()](FeatureEntry& entry) mutable {
    if (position == columns_.size()) {
      return false;
    }
    SparseRowWriter writer(row);
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      const std::vector<QuantizedWeight>& block = blocks_[i];
      for (std::size_t& next = next_indexes[i];
           next < block.size() && block[next].position == position; ++next) {
        writer.add(make_column(ColumnBlock::fitted_weight, block[next].label), block[next].value);
      }
    }
    const auto [key, column] = columns_[position++];
    write_count_snapshot(feature_table, key, writer);
    const Vocabulary::Entry& feature = vocabulary_.entries()[column];
    entry = {key, feature.type, feature.text, row};
    return true;
  });
}

}  // namespace connotation
