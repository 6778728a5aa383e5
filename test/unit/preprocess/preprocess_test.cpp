#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "core/classifier/model_config.hpp"
#include "core/common/interrupt.hpp"
#include "unit/preprocess/preprocess_helpers.hpp"

namespace connotation::testing_preprocess {
namespace {

std::string repeat_to_size(std::string_view unit, std::size_t size) {
  std::string text;
  while (text.size() < size) {
    text += unit;
  }
  return text;
}

TEST(Preprocess, ReturnsCleanTextWithoutCopying) {
  const std::string_view text = " It's a good start, but 3 of 4 parts were late & 很好. ";
  const std::string_view result = preprocess_text(text, PreprocessSteps::all(), buffer);
  EXPECT_EQ(result.data(), text.data());
  EXPECT_EQ(result.size(), text.size());
}

TEST(Preprocess, RemovesByteOrderMark) {
  EXPECT_EQ(apply_steps("\ufeff> quoted\r\nbroken"), "broken");
  EXPECT_EQ(apply_steps("\ufeffHi Jo,\r\n\r\nIt broke"), "It broke");
  EXPECT_EQ(apply_steps("\ufeff"), "");
}

TEST(Preprocess, AppliesOnlyEnabledSteps) {
  const std::string_view text = "<b>sooo</b> @jo bad.\n> quote";
  EXPECT_EQ(apply_steps(text, {}), text);
  EXPECT_EQ(apply_steps(text, select_step(PreprocessStep::markup)), "sooo @jo bad.\nquote");
  EXPECT_EQ(apply_steps(text, select_step(PreprocessStep::links)),
            "<b>sooo</b> at_jo bad.\n> quote");
  EXPECT_EQ(apply_steps(text, select_step(PreprocessStep::email)), "<b>sooo</b> @jo bad.");
  EXPECT_EQ(apply_steps(text, select_step(PreprocessStep::spelling)),
            "<b>so</b> @jo bad.\n> quote");
}

// The prefilter works in vectors and blocks, and copies the end of the text.
TEST(Preprocess, ResultDoesNotDependOnAlignment) {
  const std::string_view text =
      " <b>a</b> 2 stars, l'été sooo ööö 👍🏽 &amp; won t go. Thanks, Jo";
  const std::string expected = apply_steps("x" + std::string(text));
  for (std::size_t size = 0; size < 200; ++size) {
    const std::string padding = repeat_to_size("x ", size).substr(0, size);
    ASSERT_EQ(apply_steps(padding + "x" + std::string(text)), padding + expected) << size;
  }
}

// A quadratic rule would take minutes on each of these.
TEST(Preprocess, RepeatedUnclosedConstructsTakeLinearTime) {
  for (const std::string_view unit : {"<a ",
                                      "<a x=\"<a \" ",
                                      "<!--",
                                      "<script>",
                                      "<blockquote>",
                                      "](",
                                      "[a](b(",
                                      "*a ",
                                      "_",
                                      "a.",
                                      "a@",
                                      "www.é..",
                                      "star",
                                      "1/",
                                      "★",
                                      "\n",
                                      "\n-",
                                      "\nThis e ",
                                      "confidential ",
                                      "From:",
                                      "\nFrom: a\nCc: b",
                                      "---- Forwarded message",
                                      "fyi\n>",
                                      "&lt;a",
                                      "=C3=\n",
                                      "\nBest\n",
                                      "#aB",
                                      "&amp;",
                                      "\\",
                                      "'"}) {
    const std::string text = repeat_to_size(unit, 1 << 19);
    EXPECT_LE(apply_steps(text).size(), 4 * text.size()) << unit;
  }
}

TEST(Preprocess, ChecksForInterrupts) {
  struct Cancelled {};
  const auto previous_hook = std::exchange(check_interrupt, [] { throw Cancelled(); });
  EXPECT_THROW(apply_steps(repeat_to_size("word ", 1 << 16)), Cancelled);
  check_interrupt = previous_hook;
}

TEST(ModelConfig, TruncatesTextThatExpandsPastSizeLimit) {
  const ModelConfig config{Settings()};
  ScoringState state;
  std::string text = "1/5" + std::string(kMaxTextBytes - 4, ' ') + "x";
  EXPECT_EQ(config.preprocess(text, state).size(), kMaxTextBytes);
  EXPECT_EQ(state.tokens.max_text_bytes, kMaxTextBytes);
  text += 'x';
  EXPECT_THROW(static_cast<void>(config.preprocess(text, state)), Error);
}

}  // namespace
}  // namespace connotation::testing_preprocess
