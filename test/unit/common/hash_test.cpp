#include "core/common/hash.hpp"

#include <gtest/gtest.h>

namespace connotation {
namespace {

TEST(Hash, MatchesKnownValues) {
  // From arbitrary-precision arithmetic on the definition, and from the xxHash library.
  EXPECT_EQ(hash_token("superb"), 0x79500f6b431da080U);
  EXPECT_EQ(hash_token("incomprehensible"), 0xfaaad11052add19cU);
  EXPECT_EQ(hash_token("incomprehensibility"), 0x7647dcca864f9a60U);
  EXPECT_EQ(hash_pair(1, 2), 0x3b8af462a8a36fcbU);
}

}  // namespace
}  // namespace connotation
