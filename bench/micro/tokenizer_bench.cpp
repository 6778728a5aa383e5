// Tokenizer time per token, on synthetic texts of about 20 words.
#include <benchmark/benchmark.h>

#include <cstddef>
#include <iterator>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "core/text/token.hpp"
#include "core/text/tokenizer.hpp"

namespace connotation {
namespace {

constexpr const char* kEnglish =
    "I the a it was and to of this with for really never parcel arrived Monday, broken. "
    "wonderful! didn't expect service 24 hours @shop";
constexpr const char* kEmoji = "I the it was and to really parcel arrived late😡😡 didn’t love :( 👍";
constexpr const char* kGerman =
    "Das ist und der die nicht sehr Lieferung kam spät, schön. für Größe passt heute leider";
constexpr const char* kArabic = "الخدمة ممتازة لكن التوصيل بطيء جدا، لم يصل الطلب في من اليوم";
constexpr const char* kChinese = "服务 很好 质量 太差 了 送餐 速度 味道 不错 ， 没有 米饭 今天 。";
constexpr const char* kThai = "อาหาร อร่อย มาก แต่ บริการ ไม่ ดี ส่ง ช้า วันนี้ ราคา น้ำ";

// Returns enough texts that neither the branch predictor nor the word break cache can memorize
// them.
std::vector<std::string> make_texts(const char* vocabulary, const char* separator) {
  std::istringstream stream(vocabulary);
  const std::vector<std::string> words(std::istream_iterator<std::string>{stream}, {});
  std::mt19937 random(1);
  std::vector<std::string> texts(50'000);
  for (std::string& text : texts) {
    for (auto remaining = 10 + random() % 20; remaining > 0; --remaining) {
      text.append(words[random() % words.size()]).append(separator);
    }
  }
  return texts;
}

void tokenize(benchmark::State& state, const char* vocabulary, const char* separator,
              TokenizedText (Tokenizer::*method)(std::string_view, TokenBuffer&)
                  const = &Tokenizer::tokenize) {
  const std::vector<std::string> texts = make_texts(vocabulary, separator);
  Tokenizer tokenizer(LanguageConfig{});
  TokenBuffer buffer;
  std::size_t next = 0;
  std::size_t token_count = 0;
  for ([[maybe_unused]] auto _ : state) {
    token_count += (tokenizer.*method)(texts[next], buffer).list.size();
    next = next + 1 == texts.size() ? 0 : next + 1;
  }
  state.counters["per_token"] = {static_cast<double>(token_count),
                                 benchmark::Counter::kIsRate | benchmark::Counter::kInvert};
}

BENCHMARK_CAPTURE(tokenize, english, kEnglish, " ");
BENCHMARK_CAPTURE(tokenize, english_with_icu, kEnglish, " ", &Tokenizer::tokenize_with_icu);
BENCHMARK_CAPTURE(tokenize, emoji, kEmoji, " ");
BENCHMARK_CAPTURE(tokenize, german, kGerman, " ");
BENCHMARK_CAPTURE(tokenize, arabic, kArabic, " ");
BENCHMARK_CAPTURE(tokenize, chinese, kChinese, "");
BENCHMARK_CAPTURE(tokenize, thai, kThai, "");

void construct_tokenizer(benchmark::State& state) {
  for ([[maybe_unused]] auto _ : state) {
    Tokenizer tokenizer(LanguageConfig{});
    benchmark::DoNotOptimize(tokenizer);
  }
}

BENCHMARK(construct_tokenizer);

}  // namespace
}  // namespace connotation
