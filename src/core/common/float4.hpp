// Arrays of one float per label, stored as 128-bit SIMD vectors (SSE2 or NEON).
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace connotation {

inline constexpr std::size_t kFloat4Lanes = 4;
using Float4 = float __attribute__((vector_size(kFloat4Lanes * sizeof(float))));

// Returns the number of Float4 vectors that hold `label_count` floats.
constexpr std::size_t get_vector_count(std::size_t label_count) {
  return (label_count + kFloat4Lanes - 1) / kFloat4Lanes;
}

inline float get_lane(const Float4* row, std::size_t label) {
  return reinterpret_cast<const float*>(row)[label];
}

inline void set_lane(Float4* row, std::size_t label, float value) {
  reinterpret_cast<float*>(row)[label] = value;
}

// Adds get_row(i) * get_factor(i) to `sum` for each i in [0, count). Each row has `vector_count`
// vectors. The rows are summed in order of i, so rounding is reproducible. The columns are
// strip-mined, so that the accumulators fit in registers.
template <typename GetRow, typename GetFactor, typename Vector>
void add_weighted_vectors(std::size_t count, GetRow get_row, GetFactor get_factor,
                          std::size_t vector_count, Vector* sum) {
  std::size_t first = 0;
  const auto accumulate_strips = [&]<std::size_t kStripVectors>() {
    for (; first + kStripVectors <= vector_count; first += kStripVectors) {
      std::array<Vector, kStripVectors> strip{};  // stays in registers
      for (std::size_t i = 0; i < count; ++i) {
        const Vector* row = get_row(i) + first;
        const float factor = get_factor(i);
        for (std::size_t j = 0; j < kStripVectors; ++j) {
          strip[j] += row[j] * factor;
        }
      }
      for (std::size_t j = 0; j < kStripVectors; ++j) {
        sum[first + j] += strip[j];
      }
    }
  };
  accumulate_strips.template operator()<8>();
  accumulate_strips.template operator()<3>();
  accumulate_strips.template operator()<2>();
  accumulate_strips.template operator()<1>();
}

struct WeightedRow {
  const Float4* row;
  float factor;
};

// Gives the same result as add_weighted_vectors(), but uses wider vectors if the CPU has them.
void add_weighted_rows(std::span<const WeightedRow> rows, std::span<Float4> sum);

}  // namespace connotation
