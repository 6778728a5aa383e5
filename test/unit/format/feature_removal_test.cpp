#include <gtest/gtest.h>

#include "core/format/feature_removal.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

TEST(RemoveFeatures, KeepsOnlyCountIndependentColumnsWithoutText) {
  constexpr std::uint32_t kResidual = make_column(ColumnBlock::fitted_weight, 0);
  constexpr std::uint32_t kSelfTrained = make_column(ColumnBlock::self_trained_weight, 1);
  const ReferenceModel model{{"kept", {{0, 2}, {kResidual, 3}}},
                             {"removed", {{0, 1}, {kResidual, 4}}},
                             {"redacted", {{0, 1}, {kResidual, 5}, {kSelfTrained, 6}}}};
  const ReferenceModel expected{{"kept", {{0, 2}, {kResidual, 3}}}, {"", {{kSelfTrained, 6}}}};
  EXPECT_EQ(read_reference_model(remove_features(
                make_entry_stream(model), [](SparseRow row) { return get_total_count(row) < 2; })),
            expected);
}

}  // namespace
}  // namespace connotation::testing_model
