#include "core/text/normalize.hpp"

#include <gtest/gtest.h>

namespace connotation {
namespace {

TEST(Normalize, TrimsBlankCharacters) {
  EXPECT_EQ(trim("\ufeff \u00a0a  b\u200b\r\n"), "a  b");
  EXPECT_EQ(trim(" \t\u3000"), "");
  EXPECT_EQ(trim(""), "");
}

TEST(Normalize, TrimsAndFoldsNames) {
  EXPECT_EQ(normalize_name(" Größe\r\n"), "grösse");
  EXPECT_EQ(normalize_name("ＳＰＡＭ"), "spam");
  EXPECT_EQ(normalize_name("Won’t Fix"), "won't fix");
}

}  // namespace
}  // namespace connotation
