#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/common/error.hpp"
#include "core/format/column_layout.hpp"
#include "core/model/label_set.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

using Names = std::vector<std::string>;

std::string find_name(const Names& names, std::string_view text) {
  const LabelSet labels(names);
  const std::optional<LabelId> label = labels.find(text);
  return label ? labels.names()[*label] : "none";
}

TEST(LabelSet, KeepsFirstOfEquivalentNames) {
  EXPECT_EQ(LabelSet(Names{" Spam", "", "SPAM", "Straße\r\n", "STRASSE", "\t"}).names(),
            (Names{"Spam", "Straße"}));
  EXPECT_EQ(find_name({"Spam", "Café"}, "\ufeff CAFE\u0301\u00a0"), "Café");
  EXPECT_EQ(find_name({"a b", "c"}, "ab"), "none");
}

TEST(LabelSet, ResolvesSentimentAliasesOnlyInSentimentSets) {
  EXPECT_EQ(find_name({"+", "-", "0"}, "Neutral"), "0");
  EXPECT_EQ(find_name({"+", "-", "neutral"}, "0"), "neutral");
  EXPECT_EQ(find_name({"Positive", "Negative"}, "-"), "Negative");
  EXPECT_EQ(find_name({"+", "-"}, "neutral"), "none");
  EXPECT_EQ(find_name({"0", "1", "2"}, "neutral"), "none");
}

TEST(LabelSet, ResolvesBooleanAliases) {
  EXPECT_EQ(find_name({"t", "f"}, "TRUE"), "t");
  EXPECT_EQ(find_name({"true", "false"}, "f"), "false");
  EXPECT_EQ(find_name({"s", "t"}, "true"), "none");
}

TEST(LabelSet, RemovesAliasesInAnyOrder) {
  for (Names names : {Names{"+", "0", "neutral", "positive"}, Names{"f", "false", "t", "true"}}) {
    do {
      const LabelSet labels = LabelSet(names).remove_aliases();
      ASSERT_EQ(labels.size(), 2U);
      for (const std::string& name : names) {
        ASSERT_TRUE(labels.find(name)) << name;
      }
    } while (std::next_permutation(names.begin(), names.end()));
  }
}

// Stored counts refer to labels by index.
TEST(LabelSet, RemoveAliasesKeepsFixedLabels) {
  const Names names{"0", "neutral", "+"};
  EXPECT_EQ(LabelSet(names).remove_aliases(2).names(), names);
}

// Another version of ICU may have considered these names distinct.
TEST(LabelSet, FromStoredKeepsIndexes) {
  const Names names{"X", "x", "y"};
  const LabelSet labels = LabelSet::from_stored(names);
  EXPECT_EQ(labels.remove_aliases(names.size()).names(), names);
  EXPECT_EQ(labels.find("X"), 0U);
  EXPECT_EQ(labels.find("x"), 1U);
  EXPECT_EQ(labels.find(" Y"), 2U);
  for (const Names& invalid : {Names{}, Names{"a"}, Names{"a", "a"}, Names{"a", ""}}) {
    EXPECT_EQ(get_error_code([&] { return LabelSet::from_stored(invalid); }),
              ErrorCode::invalid_argument);
  }
}

TEST(LabelSet, ParseIgnoresBlankAndRejectsUnknownLabel) {
  EXPECT_EQ(LabelSet().parse(" \r\n"), std::nullopt);
  EXPECT_EQ(get_error_code([] { return LabelSet().parse("spam"); }), ErrorCode::invalid_argument);
}

TEST(LabelSet, RejectsSingleOrOverlongLabel) {
  EXPECT_EQ(get_error_code([] { return LabelSet(Names{"a", "A"}); }), ErrorCode::invalid_argument);
  EXPECT_EQ(get_error_code([] {
              return LabelSet(Names{"a", std::string(255, 'x')});
            }),
            std::nullopt);
  EXPECT_EQ(get_error_code([] {
              return LabelSet(Names{"a", std::string(256, 'x')});
            }),
            ErrorCode::limit_exceeded);
}

}  // namespace
}  // namespace connotation::testing_model
