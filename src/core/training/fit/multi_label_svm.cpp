#include "core/training/fit/multi_label_svm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <span>

#include "core/common/interrupt.hpp"
#include "core/common/prefetch.hpp"
#include "core/methods/bayes/weight_calculator.hpp"
#include "core/methods/multi_label/text_terms.hpp"

namespace connotation {
namespace {

// The SVM parameter C, relative to the mean squared norm of the examples.
constexpr float kMultiLabelC = 0.8F;
constexpr int kMultiLabelEpochs = 3;

// The margin of a text without features, which makes a label absent by default.
constexpr float kDefaultMargin = -1;

// A weight's prior variance is linear in the magnitude of the weight from the counts.
constexpr float kMinWeightVariance = 0.08F;
constexpr float kVariancePerCountWeight = 0.3F;

// Errors on a label's texts cost its odds to minus this more than errors on other texts.
constexpr float kPositiveCostExponent = 0.1F;

// The norm of the prior mean of the weights of a label's name.
constexpr float kNamePriorNorm = 3;
constexpr float kNamePrecisionExponent = 0.25F;  // of a word's precision, which scales its weight

// Smaller changes of the dual variables are skipped. With many labels, most are.
constexpr float kMinDualChange = 0.01F;

// Adds get_row(i) * get_factor(i) to the block at `sum`, for each i in [0, count).
template <typename GetRow, typename GetFactor>
void add_block_rows(std::size_t count, GetRow get_row, GetFactor get_factor, Float4* sum) {
  MultiLabelSvm::Block block{};  // stays in registers
  for (std::size_t i = 0; i < count; ++i) {
    const Float4* const row = get_row(i);
    const float factor = get_factor(i);
    for (std::size_t j = 0; j < block.size(); ++j) {
      block[j] += row[j] * factor;
    }
  }
  add_scaled_vectors(block, 1, {sum, block.size()});
}

}  // namespace

MultiLabelSvm::MultiLabelSvm(const MultiLabelDataset& dataset, std::size_t fold)
    : dataset_(dataset),
      total_counts_(dataset.vocabulary().entries().size()),
      totals_(dataset.label_names().size()),
      columns_(make_zero_vectors(total_counts_.size() * 2 * kBlockVectors)),
      column_counts_(make_zero_vectors(total_counts_.size() * kBlockVectors)) {
  double squared_norm_sum = 0;
  for (const MultiLabelDataset::Sample& example : dataset.examples()) {
    if (example.fold == fold) {
      continue;
    }
    check_interrupt();
    examples_.push_back(&example);
    squared_norm_sum += example.squared_norm;
    for (const MultiLabelDataset::Element& element : dataset.get_elements(example)) {
      ++total_counts_[element.feature];
    }
    const auto count_text = [&](LabelId label) {
      ++totals_.get_label(label).texts;
      totals_.get_label(label).tokens += example.term_count;
    };
    std::for_each(example.labels.begin(), example.labels.end(), count_text);
    count_text(kAllTextsLabel);
  }
  count_weights_ = CountWeights(totals_);
  if (!examples_.empty()) {
    mean_squared_norm_ = static_cast<float>(squared_norm_sum / std::ssize(examples_));
  }
  label_masks_.resize(examples_.size());
  example_states_ = make_zero_vectors(examples_.size() * 2 * kBlockVectors);
}

void MultiLabelSvm::count_block(LabelId first_label) {
  for_each_index(column_counts_.size(), [&](std::size_t i) { column_counts_[i] = Float4{}; });
  for (std::size_t index = 0; index < examples_.size(); ++index) {
    check_interrupt_at(index);
    label_masks_[index] = 0;
    for (const LabelId label : examples_[index]->labels) {
      if (const LabelId lane = label - first_label; lane < kBlockLabels) {
        label_masks_[index] |= 1U << lane;
        for (const MultiLabelDataset::Element& element : dataset_.get_elements(*examples_[index])) {
          Float4* const counts = &column_counts_[element.feature * kBlockVectors];
          set_lane(counts, lane, get_lane(counts, lane) + 1);
        }
      }
    }
  }
}

// A word of a label's name suggests the label, less so if the counts contradict that.
void MultiLabelSvm::add_name_priors(LabelId first_label) {
  const auto names = dataset_.label_names().subspan(first_label);
  for (std::size_t lane = 0; lane < std::min(kBlockLabels, names.size()); ++lane) {
    const auto elements = dataset_.get_elements(names[lane]);
    for (const MultiLabelDataset::Element& element : elements) {
      const float count = get_lane(&column_counts_[element.feature * kBlockVectors], lane);
      const float precision =
          std::pow((count + 1) / (total_counts_[element.feature] + 1), kNamePrecisionExponent);
      set_lane(get_column_state(element.feature), lane,
               kNamePriorNorm * precision /
                   std::sqrt(mean_squared_norm_ * static_cast<float>(elements.size())));
    }
  }
}

void MultiLabelSvm::initialize_columns(LabelId first_label) {
  const std::size_t lane_count = std::min(kBlockLabels, totals_.labels.size() - first_label);
  for_each_index(columns_.size(), [&](std::size_t i) { columns_[i] = Float4{}; });
  add_name_priors(first_label);
  for_each_index(total_counts_.size(), [&](std::size_t column) {
    const float total_count = total_counts_[column];
    Float4* const weights = &column_counts_[column * kBlockVectors];
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      set_lane(weights, lane,
               count_weights_.get_weight(first_label + lane, get_lane(weights, lane), total_count));
    }
    Float4* const variances = get_column_state(column) + kBlockVectors;
    const float variance_scale = total_count > 1 ? 1 / mean_squared_norm_ : 0;
    const Vocabulary::Entry& feature = dataset_.vocabulary().entries()[column];
    const float shrinkage = is_common_feature(feature.type, feature.text.size())
                                ? get_common_feature_shrinkage(total_count)
                                : 1;
    for (std::size_t i = 0; i < kBlockVectors; ++i) {
      const Float4 magnitude = weights[i] > 0 ? weights[i] : -weights[i];
      variances[i] = (kMinWeightVariance + kVariancePerCountWeight * magnitude) * variance_scale;
      weights[i] *= shrinkage;
    }
  });
  const auto text_count = static_cast<float>(examples_.size());
  for (std::size_t lane = 0; lane < kBlockLabels; ++lane) {
    const float label_texts =
        lane < lane_count ? static_cast<float>(totals_.labels[first_label + lane].texts) : 0;
    set_lane(positive_diagonals_.data(), lane,
             std::pow((label_texts + 1) / (text_count - label_texts + 1), kPositiveCostExponent));
  }
}

void MultiLabelSvm::update_example(std::uint32_t index, bool is_first_epoch) {
  using Int4 = std::int32_t __attribute__((vector_size(sizeof(Float4))));
  const auto elements = dataset_.get_elements(*examples_[index]);
  const auto get_weights = [&](std::size_t i) { return get_column_state(elements[i].feature); };
  Float4* const duals = &example_states_[std::size_t{index} * 2 * kBlockVectors];
  Float4* const squared_norms = duals + kBlockVectors;
  if (is_first_epoch) {
    std::fill_n(duals, 2 * kBlockVectors, Float4{});
    add_block_rows(
        elements.size(), [&](std::size_t i) { return get_weights(i) + kBlockVectors; },
        [&](std::size_t i) { return elements[i].value * elements[i].value; }, squared_norms);
  }
  Block margins{};
  add_block_rows(
      elements.size(), get_weights, [&](std::size_t i) { return elements[i].value; },
      margins.data());

  const float base_diagonal = 1 / (2 * kMultiLabelC * examples_[index]->weight);
  Block changes;
  Int4 is_changed{};
  for (std::size_t i = 0; i < kBlockVectors; ++i) {
    const Int4 is_positive = (label_masks_[index] >> i * kFloat4Lanes & Int4{1, 2, 4, 8}) != 0;
    const Float4 target = is_positive ? Float4{} + 1 : Float4{} - 1;
    const Float4 diagonal = (is_positive ? positive_diagonals_[i] : Float4{} + 1) * base_diagonal;
    const Float4 unconstrained =
        (1 - target * (margins[i] + kDefaultMargin) - duals[i] * diagonal) /
        (squared_norms[i] + diagonal);
    const Float4 change = unconstrained > -duals[i] ? unconstrained : -duals[i];
    const Int4 is_large = (change > kMinDualChange) | (change < -kMinDualChange);
    changes[i] = is_large ? change : Float4{};
    is_changed |= is_large;
    duals[i] += changes[i];
    changes[i] *= target;
  }
  if ((is_changed[0] | is_changed[1] | is_changed[2] | is_changed[3]) == 0) {
    return;
  }
  Float4* const columns = columns_.data();
  for (const auto [column, value] : elements) {
    Float4* const weights = columns + std::size_t{column} * 2 * kBlockVectors;
    for (std::size_t i = 0; i < kBlockVectors; ++i) {
      weights[i] += changes[i] * value * weights[kBlockVectors + i];
    }
  }
}

void MultiLabelSvm::train_block(LabelId first_label) {
  count_block(first_label);
  initialize_columns(first_label);
  std::vector<std::uint32_t> order(examples_.size());
  std::iota(order.begin(), order.end(), 0);
  std::minstd_rand random;
  for (int epoch = 0; epoch < kMultiLabelEpochs; ++epoch) {
    shuffle_indexes(order, random);
    for (std::size_t i = 0; i < order.size(); ++i) {
      check_interrupt();
      if (i + 2 < order.size()) {
        prefetch_line(examples_[order[i + 2]]);
        const auto next = std::as_bytes(dataset_.get_elements(*examples_[order[i + 1]]));
        prefetch_lines(next.data(), 0, std::ssize(next));
        prefetch_lines(&example_states_[std::size_t{order[i + 1]} * 2 * kBlockVectors], 0,
                       2 * sizeof(Block));
      }
      update_example(order[i], epoch == 0);
    }
  }
}

MultiLabelSvm::Terms MultiLabelSvm::get_weights(std::uint32_t column) const {
  Terms terms{};
  for (std::size_t i = 0; i < kBlockVectors; ++i) {
    terms.svm[i] = columns_[std::size_t{column} * 2 * kBlockVectors + i];
    (total_counts_[column] > 1 ? terms.frequent_counts : terms.rare_counts)[i] =
        column_counts_[column * kBlockVectors + i];
  }
  return terms;
}

MultiLabelSvm::Terms MultiLabelSvm::score(const MultiLabelDataset::Sample& sample) const {
  Terms sums{};
  for (const auto [column, value] : dataset_.get_elements(sample)) {
    add_scaled_vectors({&columns_[std::size_t{column} * 2 * kBlockVectors], kBlockVectors}, value,
                       sums.svm);
    add_scaled_vectors({&column_counts_[column * kBlockVectors], kBlockVectors}, value,
                       total_counts_[column] > 1 ? sums.frequent_counts : sums.rare_counts);
  }
  return sums;
}

}  // namespace connotation
