// ICU loads data on first use and keeps it for the life of the process, so these tests run in child
// processes. They cover that first use if no other test has run in the parent, as under ctest.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "unit/support/allocation_failure.hpp"
#include "unit/support/tokenizer_helpers.hpp"

namespace connotation::testing_model {
namespace {

using testing_tokens::format_tokens;
using testing_tokens::token_buffer;

// Bypasses the word break cache.
std::string tokenize_uncached(std::string_view text) {
  return format_tokens(Tokenizer({}).tokenize_with_icu(text, token_buffer));
}

enum ExitStatus { kCorrect, kIncorrect, kNotInjected, kCrashed };

int run_in_child_process(const std::function<ExitStatus()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    _exit([&]() noexcept { return body(); }());  // NOLINT(bugprone-exception-escape)
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : kCrashed;
}

TEST(IcuTokenizer, RecoversFromFailureOfEachAllocation) {
  SKIP_WITHOUT_ALLOCATION_FAILURES();
  constexpr std::string_view kText = "服务很好 อาหารอร่อยมาก ★ CAFE\u0301";
  constexpr std::string_view kExpected = "服务 很好 อาหาร อร่อย มาก ★/E café";
  std::size_t index = 0;
  for (int status = kCorrect; status != kNotInjected; ++index) {
    status = run_in_child_process([&] {
      std::string actual;
      const InjectionResult result =
          run_with_allocation_failure(index, [&] { actual = format_tokens(kText); });
      if ((!result.has_thrown && actual != kExpected) || format_tokens(kText) != kExpected ||
          tokenize_uncached(kText) != kExpected) {
        return kIncorrect;
      }
      return result.has_injected ? kCorrect : kNotInjected;
    });
    ASSERT_TRUE(status == kCorrect || status == kNotInjected)
        << "allocation " << index << ", exit status " << status;
  }
  EXPECT_GT(index, 1U);
}

// The prolonged sound mark has no script, so ICU loads no dictionary for it.
TEST(IcuTokenizer, TokensDoNotDependOnEarlierTexts) {
  const auto compare_first_and_second_call = [] {
    const std::string first = tokenize_uncached("ーですね");
    return tokenize_uncached("ーですね") == first ? kCorrect : kIncorrect;
  };
  EXPECT_EQ(run_in_child_process(compare_first_and_second_call), kCorrect);
}

TEST(IcuTokenizer, IsolatedCharactersDoNotDependOnDictionaries) {
  const auto compare_before_and_after_loading = [] {
    constexpr std::string_view kText = "ツ (ー) \\(ﾉ)/ °好° (ﾞ) (ั) (ก) (한)";
    const std::string before = tokenize_uncached(kText);
    tokenize_uncached("服务很好 อาหารอร่อยมาก");
    return tokenize_uncached(kText) == before ? kCorrect : kIncorrect;
  };
  EXPECT_EQ(run_in_child_process(compare_before_and_after_loading), kCorrect);
}

}  // namespace
}  // namespace connotation::testing_model
