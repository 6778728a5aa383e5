#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "core/common/error.hpp"
#include "core/format/sparse_row.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

constexpr std::int64_t kMaxValue = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t kMinValue = std::numeric_limits<std::int64_t>::min();

TEST(SparseRow, RoundTripsExtremeValuesAndColumns) {
  const ReferenceRow values{{0, kMinValue}, {1, -1}, {200, 64}, {kColumnCount - 1, kMaxValue}};
  EXPECT_EQ(unpack(pack(values)), values);
  EXPECT_EQ(pack({{1, 3}, {2, 0}, {4, -1}}), "\1\6\2\1");
  EXPECT_EQ(get_error_code([] { unpack(pack({{kColumnCount, 1}})); }), ErrorCode::corrupt_data);
}

TEST(SparseRow, SumHasCanonicalEncoding) {
  Random random(1);
  for (int iteration = 0; iteration < 500; ++iteration) {
    const ReferenceRow a = generate_reference_model(random, 1, iteration % 7, 6)["w1"];
    const ReferenceRow b = generate_reference_model(random, 1, iteration % 5, 6)["w1"];
    const int sign = iteration % 2 == 0 ? 1 : -1;
    ReferenceRow expected = a;
    add(expected, b, sign);
    std::string sum;
    add_sparse_rows(pack(a), pack(b), sign, sum);
    ASSERT_EQ(sum, pack(expected)) << iteration;
  }
}

TEST(SparseRow, ThrowsOnOverflow) {
  std::string sum = pack({{0, kMaxValue}});
  EXPECT_EQ(get_error_code([&] {
              accumulate_row(sum, pack({{0, 1}}));
            }),
            ErrorCode::limit_exceeded);
  EXPECT_EQ(get_error_code([] { add_checked(0, kMinValue, -1); }), ErrorCode::limit_exceeded);
}

TEST(SparseRow, UnpackCountsIgnoresNegativeAndFittedCounts) {
  std::vector<double> counts(3, 9);
  EXPECT_EQ(unpack_counts(pack({{0, -4}, {2, 5}, {to_fitted_column(0), 7}}), counts), 5);
  EXPECT_EQ(counts, (std::vector<double>{0, 0, 5}));
}

}  // namespace
}  // namespace connotation::testing_model
