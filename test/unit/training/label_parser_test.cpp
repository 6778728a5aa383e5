#include <gtest/gtest.h>

#include "core/training/label_parser.hpp"

namespace connotation {
namespace {

Settings make_parser_settings(bool multi_label) {
  Settings settings;
  settings.labels = LabelSet(std::vector<std::string>{"a", "b c", "{a}", "null", R"(x,"\)"});
  settings.multi_label = multi_label;
  return settings;
}

TEST(ParseLabels, ReadsArrayText) {
  const Settings settings = make_parser_settings(true);
  EXPECT_EQ(parse_labels(settings, R"( {"b c", A ,a} )"), (LabelList{0, 1}));
  EXPECT_EQ(parse_labels(settings, R"({"{a}","x,\"\\"})"), (LabelList{2, 4}));
  EXPECT_EQ(parse_labels(settings, R"({NULL, null ,""})"), LabelList());
  EXPECT_EQ(parse_labels(settings, R"({"NULL"})"), LabelList(3));
  EXPECT_EQ(parse_labels(settings, "[0:1][1:1]={{a},{b c}}"), (LabelList{0, 1}));
  EXPECT_EQ(parse_labels(settings, "b c"), LabelList(1));
  EXPECT_EQ(parse_labels(settings, " "), std::nullopt);
}

TEST(ParseLabels, PrefersLabelNameOnlyInSingleLabelModel) {
  EXPECT_EQ(parse_labels(make_parser_settings(false), "{a}"), LabelList(2));
  EXPECT_EQ(parse_labels(make_parser_settings(true), "{a}"), LabelList(0));
}

TEST(FindLabels, RejectsMalformedArrays) {
  for (const char* text : {"{", "}", "{a", R"({"a})", R"({a\})", "[]={", "{a,unknown}"}) {
    EXPECT_EQ(find_labels(make_parser_settings(true), text), std::nullopt) << text;
  }
  EXPECT_EQ(find_labels(make_parser_settings(false), "{a,b c}"), std::nullopt);
}

}  // namespace
}  // namespace connotation
