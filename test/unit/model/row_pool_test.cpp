#include "core/model/row_pool.hpp"

#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <vector>

#include "unit/support/allocation_failure.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

TEST(RowPool, FailedAllocationDoesNotAffectOtherRows) {
  SKIP_WITHOUT_ALLOCATION_FAILURES();
  std::vector<std::string> rows;
  for (int count = 1; count <= 50; ++count) {
    rows.push_back(pack({{0, count}}));
  }
  for (const auto add_row : {&RowPool::intern, &RowPool::add_temporary}) {
    bool has_injected = true;
    for (std::size_t index = 0; has_injected; ++index) {
      RowPool pool;
      has_injected = run_with_allocation_failure(index, [&] {
                       for (const std::string& row : rows) {
                         (pool.*add_row)(row);
                       }
                     }).has_injected;
      for (const std::string& row : rows) {
        ASSERT_EQ(pool.get((pool.*add_row)(row)), row) << "allocation " << index;
      }
    }
  }
}

}  // namespace
}  // namespace connotation::testing_model
