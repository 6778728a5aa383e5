#include "core/common/float4.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

// The row lengths cover every combination of strips, and rows start at odd multiples of 16 bytes.
TEST(AddWeightedRows, EqualsScalarSumInRowOrder) {
  constexpr std::size_t kRowCount = 5;
  Random random(1);
  const auto draw_float = [&] { return static_cast<float>(random.draw_integer(-999, 999)) / 7; };
  for (std::size_t vector_count = 1; vector_count <= 36; ++vector_count) {
    std::vector<Float4> values(kRowCount * vector_count);
    for (Float4& value : values) {
      value = Float4{draw_float(), draw_float(), draw_float(), draw_float()};
    }
    std::vector<WeightedRow> rows(kRowCount);
    for (std::size_t i = 0; i < kRowCount; ++i) {
      rows[i] = {&values[i * vector_count], draw_float()};
    }
    std::vector<Float4> sum(vector_count, Float4{1, 1, 1, 1});
    add_weighted_rows(rows, sum);
    for (std::size_t lane = 0; lane < vector_count * kFloat4Lanes; ++lane) {
      float expected = 0;
      for (const auto& [row, factor] : rows) {
        expected += get_lane(row, lane) * factor;
      }
      ASSERT_EQ(get_lane(sum.data(), lane), 1 + expected) << vector_count << " vectors";
    }
  }
}

}  // namespace
}  // namespace connotation::testing_model
