#include "core/common/message_format.hpp"

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

namespace connotation {
namespace {

using Names = std::vector<std::string>;

TEST(MessageFormat, TruncatesLongValuesAndLists) {
  const std::string start(79, 'x');
  EXPECT_EQ(connotation::quote_value(std::string_view(start + "éé")), '"' + start + "...\"");
  EXPECT_EQ(quote_value_list(Names{"a", "b", "c"}), R"("a", "b" and "c")");
  EXPECT_TRUE(quote_value_list(Names(103, "a")).ends_with(R"("a", "a" and 3 more)"));
}

TEST(MessageFormat, EscapesCarriageReturnAndByteOrderMark) {
  EXPECT_EQ(quote_value("\uFEFFmood\r"), R"("\uFEFFmood\r")");
}

}  // namespace
}  // namespace connotation
