// Dense vectors of floats.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "core/common/float4.hpp"

namespace connotation {

// The dimensions are padded with zeros to whole Float4s.
using DenseVector = std::vector<Float4>;

// Adds `factor` times `source` to the first elements of `sum`.
inline void add_scaled_vectors(std::span<const Float4> source, float factor,
                               std::span<Float4> sum) {
  for (std::size_t i = 0; i < source.size(); ++i) {
    sum[i] += source[i] * factor;
  }
}

inline float compute_dot_product(const DenseVector& a, const DenseVector& b) {
  // Independent sums, so that the additions overlap.
  std::array<Float4, 4> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= a.size(); i += sums.size()) {
    for (std::size_t j = 0; j < sums.size(); ++j) {
      sums[j] += a[i + j] * b[i + j];
    }
  }
  for (; i < a.size(); ++i) {
    sums[0] += a[i] * b[i];
  }
  const Float4 sum = sums[0] + sums[1] + sums[2] + sums[3];
  return sum[0] + sum[1] + sum[2] + sum[3];
}

}  // namespace connotation
