#include "core/training/fit/linear_svm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/prefetch.hpp"

namespace connotation {

HugePageVector<Float4> make_zero_vectors(std::size_t count) {
  constexpr std::size_t kVectorsPerCheck = 1 << 18;
  HugePageVector<Float4> vectors;
  vectors.reserve(count);
  while (vectors.size() < count) {
    check_interrupt();
    vectors.resize(std::min(vectors.size() + kVectorsPerCheck, count));
  }
  return vectors;
}

void shuffle_indexes(std::span<std::uint32_t> indexes, std::minstd_rand& random) {
  for (std::size_t i = 1; i < indexes.size(); ++i) {
    std::swap(indexes[i], indexes[random() % (i + 1)]);
  }
}

LinearSvm::LinearSvm(SparseDataset dataset, std::size_t feature_count, std::size_t label_count)
    : dataset_(std::move(dataset)),
      vector_count_(get_vector_count(label_count)),
      diagonal_scales_(label_count),
      order_(dataset_.samples.size()),
      weights_(make_zero_vectors(feature_count * vector_count_)),
      duals_(make_zero_vectors(dataset_.samples.size() * vector_count_)),
      margins_(vector_count_) {
  // Sort, so that the result does not depend on the order of the query's rows.
  std::size_t comparison_count = 0;
  std::sort(dataset_.samples.begin(), dataset_.samples.end(), [&](const auto& a, const auto& b) {
    check_interrupt_at(comparison_count++);
    return std::tie(a.hash, a.label_index, a.squared_norm, a.tie_break, a.weight) <
           std::tie(b.hash, b.label_index, b.squared_norm, b.tie_break, b.weight);
  });
  std::iota(order_.begin(), order_.end(), 0);

  const auto count = static_cast<double>(order_.size());
  double squared_norm_sum = 0;
  for (const SparseDataset::Sample& sample : dataset_.samples) {
    CONNOTATION_ASSERT(sample.label_index < label_count);
    squared_norm_sum += sample.squared_norm;
    ++diagonal_scales_[sample.label_index];
  }
  mean_squared_norm_ = static_cast<float>(squared_norm_sum / count);
  // Class weights: a smaller diagonal term penalizes errors on a small label more.
  for (float& diagonal : diagonal_scales_) {
    diagonal = static_cast<float>(std::sqrt(diagonal * static_cast<double>(label_count) / count));
  }
}

const Float4* LinearSvm::compute_margins(std::span<const SparseDataset::SparseElement> elements) {
  std::fill(margins_.begin(), margins_.end(), Float4{});
  add_weighted_vectors(
      elements.size(),
      [&](std::size_t i) { return &weights_[elements[i].feature * vector_count_]; },
      [&](std::size_t i) { return elements[i].value; }, vector_count_, margins_.data());
  return margins_.data();
}

void LinearSvm::update_sample(std::size_t index, float diagonal) {
  const SparseDataset::Sample& sample = dataset_.samples[index];
  const std::span<const SparseDataset::SparseElement> elements = dataset_.get_elements(sample);
  compute_margins(elements);
  diagonal *= diagonal_scales_[sample.label_index] / sample.weight;
  const float step_size = 1 / (sample.squared_norm + diagonal);
  for (std::size_t i = 0; i < vector_count_; ++i) {
    Float4 target = Float4{} - 1;
    if (i == sample.label_index / kFloat4Lanes) {
      target[sample.label_index % kFloat4Lanes] = 1;
    }
    Float4& dual = duals_[index * vector_count_ + i];
    // Private features have no stored weights. Their contribution to the margin is `dual *
    // private_squared_norm`.
    const Float4 unconstrained_change =
        (1 - target * margins_[i] - dual * (diagonal + sample.private_squared_norm)) * step_size;
    // Project onto dual >= 0.
    const Float4 change = unconstrained_change > -dual ? unconstrained_change : -dual;
    if (change[0] == 0 && change[1] == 0 && change[2] == 0 && change[3] == 0) {
      continue;
    }
    dual += change;
    const Float4 weight_change = change * target;
    for (const SparseDataset::SparseElement& element : elements) {
      weights_[element.feature * vector_count_ + i] += weight_change * element.value;
    }
  }
}

void LinearSvm::prefetch_sample(std::size_t index) const {
  const auto elements = dataset_.get_elements(dataset_.samples[index]);
  prefetch_lines(elements.data(), 0, std::ssize(std::as_bytes(elements)));
  prefetch_lines(&duals_[index * vector_count_], 0,
                 static_cast<std::ptrdiff_t>(vector_count_ * sizeof(Float4)));
}

void LinearSvm::train(double c, int epoch_count) {
  for (int epoch = 0; epoch < epoch_count; ++epoch) {
    shuffle_indexes(order_, random_);
    for (std::size_t i = 0; i < order_.size(); ++i) {
      check_interrupt();
      prefetch_line(&dataset_.samples[order_[(i + 2) % order_.size()]]);
      prefetch_sample(order_[(i + 1) % order_.size()]);
      update_sample(order_[i], static_cast<float>(mean_squared_norm_ / (2 * c)));
    }
  }
}

}  // namespace connotation
