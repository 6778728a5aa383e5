#include "core/training/fit/unlabelled_sample.hpp"

#include <algorithm>
#include <cstdint>

#include <map>
#include <utility>

#include "core/common/hash.hpp"
#include "core/common/hash_sample.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/utf.hpp"

namespace connotation {
namespace {

// These bound the time of self-training, which reads the sample once per fold.
constexpr std::size_t kMaxSampledTexts = 8192;
constexpr std::size_t kMaxSampleBytes = 64 << 20;  // of estimated memory
constexpr std::size_t kMaxUnlabelledTextBytes = 8 << 10;

// Estimates of the memory that self-training takes for a text.
constexpr std::size_t kBytesPerTextByte = 16;  // counts
constexpr std::size_t kBytesPerDimension = 2 * sizeof(float);
constexpr std::size_t kBytesPerLabel = 32;  // scores and stored weights

}  // namespace

std::vector<std::string> sample_unlabelled_texts(const TextSource& texts, const ModelConfig& config,
                                                 const FitPlan& plan, std::size_t dimension_count,
                                                 std::size_t max_bytes) {
  const std::size_t fixed_bytes =
      kBytesPerDimension * dimension_count + kBytesPerLabel * config.labels().size();
  HashSample<std::string> sample(kMaxSampledTexts, std::min(max_bytes, kMaxSampleBytes));
  texts([&](std::string_view text) {
    text = truncate_utf8(text, kMaxUnlabelledTextBytes);
    sample.add(hash_bytes(text), fixed_bytes + kBytesPerTextByte * text.size(),
               [&] { return std::string(text); });
  });

  // A copy of a held-out example would be scored with its own counts.
  std::map<std::uint64_t, std::string> by_words;
  ScoringState state;
  for (std::string& text : std::move(sample).take_values()) {
    check_interrupt();
    if (const TokenizedText tokens = config.tokenize(text, state); count_words(tokens) > 0) {
      by_words.emplace(hash_words(tokens), std::move(text));
    }
  }
  for_each_index(plan.sample.size(),
                 [&](std::size_t i) { by_words.erase(plan.sample[i].word_hash); });
  std::vector<std::string> result;
  result.reserve(by_words.size());
  for (auto& [hash, text] : by_words) {
    result.push_back(std::move(text));
  }
  return result;
}

}  // namespace connotation
