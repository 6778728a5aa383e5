#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "core/common/error.hpp"
#include "core/common/interrupt.hpp"
#include "unit/support/tokenizer_helpers.hpp"

namespace connotation::testing_tokens {
namespace {

struct Cancelled {};

// Counts interrupt checks, and throws Cancelled from check number `cancel_at_check`.
class TokenizerLimits : public testing::Test {
 protected:
  void SetUp() override {
    check_count = 0;
    cancel_at_check = 0;
    previous_hook_ = std::exchange(check_interrupt, [] {
      if (++check_count == cancel_at_check) {
        throw Cancelled{};
      }
    });
  }

  void TearDown() override { check_interrupt = previous_hook_; }

  static inline std::size_t check_count;
  static inline std::size_t cancel_at_check;
  Tokenizer tokenizer{LanguageConfig{}};

 private:
  void (*previous_hook_)() = nullptr;
};

TEST_F(TokenizerLimits, RejectsOversizedTextBeforeReadingIt) {
  const std::string text(kMaxTextBytes + 1, ' ');
  try {
    tokenizer.tokenize(text, token_buffer);
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.code, ErrorCode::limit_exceeded);
  }
  EXPECT_EQ(check_count, 0U);
  EXPECT_TRUE(tokenizer.tokenize(std::string_view(text).substr(1), token_buffer).list.empty());
}

TEST_F(TokenizerLimits, ChecksForInterruptsInEverySlice) {
  constexpr std::size_t kBytes = 200'000;
  for (const std::string unit : {"so good ", "a", "!", "质量很差", "อร่อย", "\u0301\u0323", "😡", "ﷺ",
                                 "\u200b", "\xff", "好 "}) {
    check_count = 0;
    EXPECT_TRUE(
        is_well_formed(tokenizer.tokenize(repeat(unit, kBytes / unit.size()), token_buffer)))
        << unit;
    // One pass folds the text and another finds the boundaries.
    EXPECT_GE(check_count, 2 * (kBytes / kMaxSliceBytes - 2)) << unit;
  }
}

TEST_F(TokenizerLimits, KeepsNoStateAfterCancellation) {
  const std::string text = repeat("质量", 3000);
  tokenizer.tokenize(text, token_buffer);
  for (std::size_t check = check_count; check > 0; --check) {
    check_count = 0;
    cancel_at_check = check;
    EXPECT_THROW(tokenizer.tokenize(text, token_buffer), Cancelled);
    EXPECT_EQ(format_tokens(tokenizer.tokenize_with_icu("很差 ok", token_buffer)), "很 差 ok");
  }
}

TEST_F(TokenizerLimits, TruncatesLongCombiningSequenceToOneToken) {
  EXPECT_EQ(format_tokens(tokenizer.tokenize("x" + repeat("\u0316", 100'000) + " y", token_buffer)),
            "x" + repeat("\u0316", 63) + " y");
}

TEST_F(TokenizerLimits, KeepsAllWordsWhenFoldingExpandsText) {
  // The ligature expands to four words; the last joins the first of the next ligature.
  EXPECT_EQ(tokenizer.tokenize(repeat("ﷺ", 10'000), token_buffer).list.size(), 30'001U);
}

}  // namespace
}  // namespace connotation::testing_tokens
