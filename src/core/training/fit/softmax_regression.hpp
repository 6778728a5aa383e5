// Multinomial logistic regression on dense vectors, by stochastic gradient descent. With many texts
// it is more accurate than discriminant analysis, which assumes that they are Gaussian.
#pragma once

#include <cstddef>
#include <span>

#include "core/format/column_layout.hpp"
#include "core/training/fit/dense_vector.hpp"
#include "core/training/fit/linear_head.hpp"

namespace connotation {

struct LabelledVector {
  const DenseVector* vector;
  LabelId label;
};

// `examples` must be in a random order, and `mean` must be near their mean. The learning rate suits
// vectors with a norm of about 1. A label without examples scores 0.
LinearHead fit_softmax_regression(std::span<const LabelledVector> examples, const DenseVector& mean,
                                  std::size_t label_count);

}  // namespace connotation
