#include "core/training/fit/discriminant.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/common/interrupt.hpp"

namespace connotation {
namespace {

// These keep the covariance matrix positive definite if the vectors hardly differ. The second
// bounds the relative error of the single-precision sums.
constexpr double kMinVariance = 1e-3;
constexpr double kRoundingError = 2e-4;

// The covariance matrix is shrunk towards a multiple of the identity, as if by this many texts per
// dimension.
constexpr double kPriorTextsPerDimension = 3;

// The variance within the labels has a prior of this fraction of the total variance, with the
// weight of this many texts. With one text per label, nothing else determines it.
constexpr double kPriorWithinFraction = 0.7;
constexpr double kPriorWithinTexts = 10;

// Added to the estimated ratio of the variance between the labels to that within them.
constexpr double kMinVarianceRatio = 0.03;

// The dimensions of an embedding are far from independent Gaussians. Together they carry about the
// evidence of this many, so the scores of a larger embedding are scaled down.
constexpr double kEffectiveDimensions = 32;

// For one-vs-rest heads: a label's mean is shrunk as if by this many average texts, and at least
// this fraction of the mean variance is added to the diagonal of the covariance matrix.
constexpr float kOffsetPriorTexts = 2;
constexpr double kMinRidgeFraction = 0.3;

// The lower triangle of a symmetric matrix, by row.
using Triangle = std::vector<std::vector<double>>;

// Empirical Bayes: estimates, by one-way analysis of variance, the variance within the labels
// divided by that of their true means. A label's offset from the mean is then shrunk by
// n / (n + result), where n is its weight.
double estimate_shrinkage_weight(std::span<const float> label_weights,
                                 std::span<const DenseVector> offsets, double total_squares,
                                 double variance) {
  double text_count = 0;
  double label_count = 0;
  double squared_weight_sum = 0;
  double between_squares = 0;
  for (std::size_t label = 0; label < offsets.size(); ++label) {
    const double weight = label_weights[label];
    text_count += weight;
    label_count += std::min(weight, 1.0);
    squared_weight_sum += weight * weight;
    between_squares += weight * compute_dot_product(offsets[label], offsets[label]);
  }
  const double within_variance = (std::max(total_squares - between_squares, 0.0) +
                                  kPriorWithinTexts * kPriorWithinFraction * variance) /
                                 (text_count - label_count + kPriorWithinTexts);
  const double between_variance = (between_squares - (label_count - 1) * within_variance) /
                                  std::max(text_count - squared_weight_sum / text_count, 1.0);
  return 1 / (std::max(between_variance / within_variance, 0.0) + kMinVarianceRatio);
}

// Replaces the positive definite `matrix` with L, such that it was L L^T.
void factorize_cholesky(Triangle& matrix) {
  std::vector<double> column(matrix.size());
  for (std::size_t j = 0; j < matrix.size(); ++j) {
    check_interrupt();
    const double pivot = std::sqrt(matrix[j][j]);
    for (std::size_t i = j; i < matrix.size(); ++i) {
      column[i] = matrix[i][j] /= pivot;
    }
    for (std::size_t i = j + 1; i < matrix.size(); ++i) {
      const double factor = column[i];
      for (std::size_t k = j + 1; k <= i; ++k) {
        matrix[i][k] -= factor * column[k];
      }
    }
  }
}

// Multiplies the weights of each label by the inverse of L L^T, where `factor` is L.
void solve_cholesky(const Triangle& factor, LinearHead& head) {
  const auto substitute = [&](std::size_t row, std::size_t first, std::size_t count,
                              auto get_element) {
    check_interrupt();
    const std::span<Float4> weights(head.get_weights(row), head.bias.size());
    add_weighted_vectors(
        count, [&](std::size_t i) { return head.get_weights(first + i); },
        [&](std::size_t i) { return static_cast<float>(-get_element(first + i)); }, weights.size(),
        weights.data());
    for (Float4& lanes : weights) {
      lanes /= static_cast<float>(factor[row][row]);
    }
  };
  for (std::size_t row = 0; row < factor.size(); ++row) {
    substitute(row, 0, row, [&](std::size_t other) { return factor[row][other]; });
  }
  for (std::size_t row = factor.size(); row-- > 0;) {
    substitute(row, row + 1, factor.size() - row - 1,
               [&](std::size_t other) { return factor[other][row]; });
  }
}

// Sets `head` to the log-likelihood ratios of Gaussians at `offsets` from `mean`.
void solve_head(Triangle covariance, const DenseVector& mean, std::span<const DenseVector> offsets,
                LinearHead& head) {
  for (LabelId label = 0; label < offsets.size(); ++label) {
    head.set_label_weights(label, offsets[label]);
  }
  factorize_cholesky(covariance);
  solve_cholesky(covariance, head);
  for (LabelId label = 0; label < offsets.size(); ++label) {
    const DenseVector weights = head.get_label_weights(label);
    set_lane(
        head.bias.data(), label,
        -compute_dot_product(weights, mean) - compute_dot_product(weights, offsets[label]) / 2);
  }
}

}  // namespace

DiscriminantStatistics::DiscriminantStatistics(std::size_t vector_count, std::size_t label_count)
    : label_sums_(label_count, DenseVector(vector_count)), label_weights_(label_count) {
  for (std::size_t row = 0; row < vector_count * kFloat4Lanes; ++row) {
    scatter_.emplace_back(get_vector_count(row + 1));
  }
}

void DiscriminantStatistics::add_to_scatter(std::span<const DenseVector* const> vectors) {
  constexpr std::size_t kBatchSize = 24;  // a batch stays in the first-level cache
  for (std::size_t first = 0; first < vectors.size(); first += kBatchSize) {
    check_interrupt();
    const auto batch = vectors.subspan(first, std::min(kBatchSize, vectors.size() - first));
    for (std::size_t row = 0; row < scatter_.size(); ++row) {
      add_weighted_vectors(
          batch.size(), [&](std::size_t i) { return batch[i]->data(); },
          [&](std::size_t i) { return get_lane(batch[i]->data(), row); }, scatter_[row].size(),
          scatter_[row].data());
    }
  }
}

void DiscriminantStatistics::add_to_label(const DenseVector& vector, LabelId label, float weight) {
  add_scaled_vectors(vector, weight, label_sums_[label]);
  label_weights_[label] += weight;
}

void DiscriminantStatistics::add(const DiscriminantStatistics& other, float weight) {
  for (std::size_t row = 0; row < scatter_.size(); ++row) {
    add_scaled_vectors(other.scatter_[row], weight, scatter_[row]);
  }
  for (LabelId label = 0; label < label_sums_.size(); ++label) {
    add_scaled_vectors(other.label_sums_[label], weight, label_sums_[label]);
    label_weights_[label] += weight * other.label_weights_[label];
  }
}

double DiscriminantStatistics::sum_weights() const {
  return std::accumulate(label_weights_.begin(), label_weights_.end(), 0.0);
}

DenseVector DiscriminantStatistics::compute_mean() const {
  const auto total_weight = static_cast<float>(sum_weights());
  DenseVector mean(label_sums_.front().size());
  for (const DenseVector& sum : label_sums_) {
    add_scaled_vectors(sum, total_weight > 0 ? 1 / total_weight : 0, mean);
  }
  return mean;
}

// Returns the sum over all vectors of the squared distance from their `mean`.
double DiscriminantStatistics::sum_squared_deviations(const DenseVector& mean) const {
  double sum = -sum_weights() * compute_dot_product(mean, mean);
  for (std::size_t row = 0; row < scatter_.size(); ++row) {
    sum += get_lane(scatter_[row].data(), row);
  }
  return std::max(sum, 0.0);
}

// Returns the scatter matrix of the vectors around the means of their labels.
Triangle DiscriminantStatistics::compute_within_scatter() const {
  Triangle scatter;
  for (std::size_t row = 0; row < scatter_.size(); ++row) {
    check_interrupt();
    const auto* const total = reinterpret_cast<const float*>(scatter_[row].data());
    std::vector<double>& within = scatter.emplace_back(total, total + row + 1);
    for (LabelId label = 0; label < label_sums_.size(); ++label) {
      const auto* const sum = reinterpret_cast<const float*>(label_sums_[label].data());
      const double mean =
          label_weights_[label] > 0 ? static_cast<double>(sum[row]) / label_weights_[label] : 0;
      for (std::size_t column = 0; mean != 0 && column <= row; ++column) {
        within[column] -= mean * sum[column];
      }
    }
  }
  return scatter;
}

LinearHead DiscriminantStatistics::fit_head() const {
  const std::size_t label_count = label_sums_.size();
  const DenseVector mean = compute_mean();
  LinearHead head(mean.size(), label_count);
  const double text_count = sum_weights();
  if (text_count < 2) {
    return head;
  }

  std::vector<DenseVector> offsets(label_count, DenseVector(mean.size()));
  for (LabelId label = 0; label < label_count; ++label) {
    if (label_weights_[label] > 0) {
      add_scaled_vectors(label_sums_[label], 1 / label_weights_[label], offsets[label]);
      add_scaled_vectors(mean, -1, offsets[label]);
    }
  }
  const double total_squares = sum_squared_deviations(mean);
  const double variance = std::max(total_squares / (text_count - 1), kMinVariance);
  const double shrinkage_weight =
      estimate_shrinkage_weight(label_weights_, offsets, total_squares, variance);
  for (LabelId label = 0; label < label_count; ++label) {
    for (Float4& lanes : offsets[label]) {
      lanes *=
          static_cast<float>(label_weights_[label] / (label_weights_[label] + shrinkage_weight));
    }
  }

  Triangle covariance = compute_within_scatter();
  const double prior_text_count = kPriorTextsPerDimension * std::ssize(covariance);
  const double temperature = std::max(std::ssize(covariance) / kEffectiveDimensions, 1.0);
  const double ridge = std::max(kPriorTextsPerDimension * variance,
                                kRoundingError * text_count * compute_dot_product(mean, mean));
  for (std::vector<double>& row : covariance) {
    row.back() += ridge;
    for (double& element : row) {
      element *= temperature / (text_count + prior_text_count);
    }
  }
  solve_head(std::move(covariance), mean, offsets, head);
  return head;
}

LinearHead DiscriminantStatistics::fit_one_vs_rest_head() const {
  const std::size_t label_count = label_sums_.size() - 1;
  const float text_count = std::max(label_weights_.back(), 1.0F);
  DenseVector mean(label_sums_.back().size());
  add_scaled_vectors(label_sums_.back(), 1 / text_count, mean);
  std::vector<DenseVector> offsets(label_count, DenseVector(mean.size()));
  for (LabelId label = 0; label < label_count; ++label) {
    const float scale = 1 / (label_weights_[label] + kOffsetPriorTexts);
    add_scaled_vectors(label_sums_[label], scale, offsets[label]);
    add_scaled_vectors(mean, -label_weights_[label] * scale, offsets[label]);
  }

  Triangle covariance;
  double variance = 0;
  for (std::size_t row = 0; row < scatter_.size(); ++row) {
    check_interrupt();
    std::vector<double>& elements = covariance.emplace_back(row + 1);
    for (std::size_t column = 0; column <= row; ++column) {
      elements[column] =
          static_cast<double>(get_lane(scatter_[row].data(), column)) / text_count -
          static_cast<double>(get_lane(mean.data(), row)) * get_lane(mean.data(), column);
    }
    variance += elements.back();
  }
  const auto dimension_count = static_cast<double>(covariance.size());
  const double prior_fraction = kPriorTextsPerDimension * dimension_count / text_count;
  const double temperature = std::max(dimension_count / kEffectiveDimensions, 1.0);
  const double ridge = std::max(
      (kMinRidgeFraction + prior_fraction) * std::max(variance, kMinVariance) / dimension_count,
      kRoundingError * compute_dot_product(mean, mean));
  for (std::vector<double>& row : covariance) {
    row.back() += ridge;
    for (double& element : row) {
      element *= temperature / (1 + prior_fraction);
    }
  }
  LinearHead head(mean.size(), label_count);
  solve_head(std::move(covariance), mean, offsets, head);
  return head;
}

}  // namespace connotation
