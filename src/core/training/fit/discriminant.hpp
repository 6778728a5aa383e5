// Linear discriminant analysis (LDA): each label's vectors are modelled as a Gaussian, and the
// labels share one covariance matrix. It has a closed form, accepts fractional labels, and with one
// text per label reduces to the nearest centroid.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/format/column_layout.hpp"
#include "core/training/fit/dense_vector.hpp"
#include "core/training/fit/linear_head.hpp"

namespace connotation {

// The sufficient statistics. Each vector must be added to the scatter matrix once, and to labels
// with weights that sum to 1, except for fit_one_vs_rest_head().
class DiscriminantStatistics {
 public:
  DiscriminantStatistics(std::size_t vector_count, std::size_t label_count);

  void add_to_scatter(std::span<const DenseVector* const> vectors);
  void add_to_label(const DenseVector& vector, LabelId label, float weight);

  // Adds `other`, with each of its vectors counted `weight` times.
  void add(const DiscriminantStatistics& other, float weight);

  // Returns the mean of all vectors.
  [[nodiscard]] DenseVector compute_mean() const;

  // Returns the head whose score is the log-likelihood ratio of a label's Gaussian to one that is
  // centered on the mean of all vectors. A label without vectors scores 0.
  [[nodiscard]] LinearHead fit_head() const;

  // The same for labels that overlap, with the covariance of all vectors. Each vector must be added
  // to the last label with weight 1, and may be added to the others with any weights.
  [[nodiscard]] LinearHead fit_one_vs_rest_head() const;

 private:
  [[nodiscard]] double sum_weights() const;
  [[nodiscard]] double sum_squared_deviations(const DenseVector& mean) const;
  [[nodiscard]] std::vector<std::vector<double>> compute_within_scatter() const;

  std::vector<DenseVector> scatter_;  // the rows of the sum of x x^T, up to the diagonal
  std::vector<DenseVector> label_sums_;
  std::vector<float> label_weights_;
};

}  // namespace connotation
