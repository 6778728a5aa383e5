// Preprocessing throughput, on synthetic plain texts, posts, HTML pages and e-mails.
#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "core/preprocess/preprocess.hpp"

namespace connotation {
namespace {

constexpr const char* kVocabulary =
    "I the a it was and to of this with for really never parcel arrived Monday, broken. "
    "wonderful! didn't expect service 24 hours";

// In each template, "~" stands for 5 to 14 random words.
constexpr const char* kPlain = "~ ~";
constexpr const char* kPost = "@shop ~ #BadService ~ https://t.example/aX3k9QzL";
constexpr const char* kHtml =
    "<html><head><style>p { margin: 0; color: #222222 }</style></head><body>\n"
    "<div dir=\"ltr\" style=\"font-family: Arial, sans-serif\"><p>~ <b>not</b> ~ ~</p>\n"
    "<p>~ &amp; ~ wasn&#39;t ~</p>\n<ul><li>~</li><li>~</li></ul>\n"
    "<p><a href=\"https://www.example.com/orders/48213\">~</a>&nbsp;~</p></div></body></html>";
constexpr const char* kEmail =
    "Hello,\n\n~\n~\n~\n\n~\n~\n\nKind regards,\nJo Berg\n+44 20 7946 0000\n\n"
    "This email and any attachments are confidential.\n\n"
    "On Mon, 4 Jan 2027 at 09:12, Support <help@example.com> wrote:\n> ~\n> ~\n> ~\n> ~\n";

// Returns enough texts that the branch predictor cannot memorize them.
std::vector<std::string> make_texts(std::string_view text_template) {
  std::istringstream stream(kVocabulary);
  const std::vector<std::string> words(std::istream_iterator<std::string>{stream}, {});
  std::mt19937 random(1);
  std::vector<std::string> texts(10'000);
  for (std::string& text : texts) {
    for (const char byte : text_template) {
      if (byte != '~') {
        text += byte;
        continue;
      }
      for (auto remaining = 5 + random() % 10; remaining > 0; --remaining) {
        text.append(words[random() % words.size()]).append(remaining > 1 ? " " : "");
      }
    }
  }
  return texts;
}

void preprocess_texts(benchmark::State& state, const char* text_template) {
  const std::vector<std::string> texts = make_texts(text_template);
  PreprocessBuffer buffer;
  std::size_t next = 0;
  std::size_t byte_count = 0;
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(preprocess_text(texts[next], PreprocessSteps::all(), buffer));
    byte_count += texts[next].size();
    next = next + 1 == texts.size() ? 0 : next + 1;
  }
  state.SetBytesProcessed(static_cast<std::int64_t>(byte_count));
}

BENCHMARK_CAPTURE(preprocess_texts, plain, kPlain);
BENCHMARK_CAPTURE(preprocess_texts, post, kPost);
BENCHMARK_CAPTURE(preprocess_texts, html, kHtml);
BENCHMARK_CAPTURE(preprocess_texts, email, kEmail);

}  // namespace
}  // namespace connotation
