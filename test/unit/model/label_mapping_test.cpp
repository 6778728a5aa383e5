#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "core/model/label_mapping.hpp"

namespace connotation::testing_model {
namespace {

// Returns the names of the positive, negative and neutral labels after the changes.
std::string describe_roles(const LabelSet& labels, const std::vector<LabelRename>& renames,
                           const std::vector<std::string>& dropped_names = {}) {
  const LabelSet result = LabelMapping(labels, renames, dropped_names).new_labels();
  const auto get_name = [&](std::optional<LabelId> label) {
    return label ? result.names()[*label] : "none";
  };
  return result.find_poles() ? get_name(result.positive()) + " " + get_name(result.negative()) +
                                   " " + get_name(result.neutral())
                             : "no poles";
}

TEST(LabelMapping, MergesLabelsThatMatchByCaseOrAlias) {
  const LabelSet labels(std::vector<std::string>{"a", "b", "+", "c", "-", "d"});
  const LabelMapping mapping(labels,
                             std::vector<LabelRename>{{"a", "positive"}, {"b", "X"}, {"d", "x"}},
                             std::vector<std::string>{"c"});
  EXPECT_THAT(mapping.new_labels().names(), testing::ElementsAre("X", "+", "-"));
  EXPECT_EQ(mapping.new_ids(), (LabelIdMap{1, 0, 1, std::nullopt, 2, 0}));
}

TEST(LabelMapping, SpelledRolesFollowRenames) {
  const LabelSet labels;
  EXPECT_EQ(describe_roles(labels, {{"+", "good"}}), "good - 0");
  EXPECT_EQ(describe_roles(labels, {{"0", "meh"}}), "+ - meh");
  EXPECT_EQ(describe_roles(labels, {{"+", "-"}, {"-", "+"}}), "+ - 0");
  EXPECT_EQ(describe_roles(labels, {{"0", "u"}}), "+ - none");
  EXPECT_EQ(describe_roles(labels, {{"+", "0"}}), "no poles");
  EXPECT_EQ(describe_roles(labels, {}, {"-"}), "no poles");
}

TEST(LabelMapping, NamedPolesFollowMerges) {
  LabelSet labels(std::vector<std::string>{"1", "2", "3", "4", "5"});
  labels.set_named_poles({4, 0});
  EXPECT_EQ(describe_roles(labels, {{"5", "4"}, {"1", "2"}}), "4 2 none");
  EXPECT_EQ(describe_roles(labels, {}, {"2", "3"}), "5 1 none");
  EXPECT_EQ(describe_roles(labels, {{"5", "1"}}), "no poles");
}

}  // namespace
}  // namespace connotation::testing_model
