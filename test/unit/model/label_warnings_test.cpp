#include "core/model/label_warnings.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace connotation::testing_model {
namespace {

using Names = std::vector<std::string>;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

Names get_messages(const Names& names, LabelId first_new_label = 0) {
  Names messages;
  for (const LabelWarning& warning : find_label_warnings(LabelSet(names), first_new_label)) {
    messages.push_back(warning.message);
  }
  return messages;
}

TEST(LabelWarnings, AcceptsLegitimateLists) {
  for (const Names& names :
       {Names{"+", "-", "0", "u"}, Names{"-1", "+1", "1", "1.0", "10"}, Names{"C", "C++", "C#"},
        Names{"A+", "A", "A-"}, Names{"?", "!", "."}, Names{"spam", "scam", "ham"},
        Names{"typical", "atypical"}, Names{"none", "unknown", "other"},
        Names{"topic", "off topic"}, Names{"U.S.", "U.K.", "Misc."},
        Names{"very negative", "negative", "positive"}, Names{"neutral", "natural"},
        Names{"negativo", "positivo"},
        Names{"refund", "lost card", "balance not updated after cheque or cash deposit"}}) {
    EXPECT_THAT(get_messages(names), IsEmpty()) << names.front();
  }
}

TEST(LabelWarnings, ReportsStrayPunctuation) {
  EXPECT_THAT(get_messages({"Negative.", "negative", "positive"}),
              ElementsAre(R"(label "Negative." looks like a typo for "negative")"));
  EXPECT_THAT(get_messages({"spam", "ham", "'ham'"}),
              ElementsAre(R"(label "'ham'" looks like a typo for "ham")"));
  EXPECT_THAT(get_messages({"+", "-", "positive;"}),
              ElementsAre(R"(label "positive;" looks like a typo for "+")"));
}

TEST(LabelWarnings, ReportsMisspelledSentiment) {
  for (const char* typo : {"negatve", "negativee", "negetive", "negaitve", "egative"}) {
    EXPECT_THAT(
        get_messages({"positive", "negative", typo}),
        ElementsAre("label \"" + std::string(typo) + R"(" looks like a typo for "negative")"));
  }
}

TEST(LabelWarnings, ReportsMissingValueAndHeader) {
  EXPECT_THAT(get_messages({"Label", "spam", "ham", "N/A", "\\N"}),
              ElementsAre(R"(label "Label" looks like a column name)",
                          R"(label "N/A" looks like a missing value)",
                          R"(label "\N" looks like a missing value)"));
}

TEST(LabelWarnings, ReportsTexts) {
  EXPECT_THAT(get_messages({"Fine", "Loved it!", "The room smelled of damp"}),
              ElementsAre(R"(most labels look like texts, such as "Loved it!")"));
  EXPECT_THAT(get_messages({"这家餐厅的服务很好。", "菜太难吃了！"}),
              ElementsAre(R"(most labels look like texts, such as "这家餐厅的服务很好。")"));
  EXPECT_THAT(get_messages({"good", "bad", "a b c d e f g h i j k l"}),
              ElementsAre(R"(label "a b c d e f g h i j k l" looks like a text)"));
}

TEST(LabelWarnings, ReportsOnlyNewLabelsAndAtMostFive) {
  EXPECT_THAT(get_messages({"N/A", "a", "b"}, 1), IsEmpty());
  EXPECT_EQ(get_messages({"a", "a.", "a,", "a;", "a:", "a!", "a?"}).size(), 5U);
}

}  // namespace
}  // namespace connotation::testing_model
