#include "core/preprocess/elongation.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "core/common/ranges.hpp"
#include "core/preprocess/word_set.hpp"

namespace connotation::preprocess {
namespace {

constexpr std::size_t kMinElongatedRun = 3;

// A word with more runs is not looked up.
constexpr std::size_t kMaxRunCount = 4;
constexpr std::size_t kMaxLookupBytes = 24;

// A run becomes one letter, unless two make one of these words or one of its inflections.
constexpr WordSet kDoubleLetterWords(
    "actually add agree all annoy app asleep ass awfully baddest ball beautifully been "
    "beer bell better bigger bill bless blood bloody boo book boom boss bull bullshit butter "
    "buzz call cheer cheese chill choose class coffee cool creepy cross deep dinner doll door "
    "dress "
    "dull especially excellent fall fee feed feel feet fell fill finally floor food fool foot free "
    "freeze freezing full funny good goodbye goodness goodnight goof green gross guess happen "
    "happy hell hello hooray horrible horribly hurry ill indeed issue keep kill kiss less "
    "literally little look loose loss massive meet mess miss moon mood need noon off oops pass "
    "piss poor pretty pull queen really roll room school see seem sell shall silly sleep sleepy "
    "small smell smooth soon sorry speed spell still street stress stuff success sweet tall teeth "
    "tell terrible terribly terrific three too totally tree unhappy unless useless wall week "
    "weekend "
    "well will woo woohoo worry worthless yell yummy");

constexpr std::array<std::string_view, 7> kSuffixes{"", "s", "ed", "er", "est", "ing", "ly"};

bool is_double_letter_word(std::string_view word) {
  const TextView text(word);
  return ranges::any_of(kSuffixes, [&](std::string_view suffix) {
    const std::size_t stem_bytes = word.size() - suffix.size();
    return word.size() > suffix.size() && text.matches(stem_bytes, suffix) &&
           kDoubleLetterWords.contains(word.substr(0, stem_bytes));
  });
}

// Calls visit(run) for each run of one letter in the ASCII `word`.
template <typename Visit>
void for_each_run(TextView text, ByteRange word, Visit visit) {
  for (ByteRange run{word.begin, word.begin}; run.end < word.end;) {
    const char letter = to_lower(text[run.end]);
    run = {run.end, text.skip(run.end, [&](char byte) { return to_lower(byte) == letter; })};
    visit(run);
  }
}

// Bit i of `doubled_runs` is set if the i-th elongated run keeps two letters. Returns the number of
// letters of `run` to keep, and shifts its bit out.
std::size_t take_run_length(ByteRange run, unsigned& doubled_runs) {
  if (run.size() < kMinElongatedRun) {
    return run.size();
  }
  const std::size_t length = 1 + (doubled_runs & 1);
  doubled_runs >>= 1;
  return length;
}

// Returns the `doubled_runs` that makes `word` a known word, or 0.
unsigned find_doubled_runs(TextView text, ByteRange word) {
  std::size_t run_count = 0;
  std::size_t max_bytes = 0;
  for_each_run(text, word, [&](ByteRange run) {
    run_count += run.size() >= kMinElongatedRun ? 1 : 0;
    max_bytes += std::min<std::size_t>(run.size(), 2);
  });
  if (run_count > kMaxRunCount || max_bytes > kMaxLookupBytes) {
    return 0;
  }
  for (unsigned doubled_runs = 1; doubled_runs < 1U << run_count; ++doubled_runs) {
    std::array<char, kMaxLookupBytes> spelling{};
    std::size_t size = 0;
    unsigned remaining = doubled_runs;
    for_each_run(text, word, [&](ByteRange run) {
      size += text[run].copy(spelling.data() + size, take_run_length(run, remaining));
    });
    if (is_double_letter_word({spelling.data(), size})) {
      return doubled_runs;
    }
  }
  return 0;
}

void shorten_ascii_word(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  const char letter = to_lower(text[offset]);
  if (to_lower(text[offset + 1]) != letter || to_lower(text[offset + 2]) != letter) {
    return;
  }
  const ByteRange word{text.skip_back(offset, is_alpha, rewriter.cursor()),
                       text.skip(offset, is_alpha)};
  // This leaves "AAA", "VIII" and codes such as "fff000".
  const bool is_one_run =
      text.skip(word.begin, [&](char byte) { return to_lower(byte) == letter; }) == word.end;
  const bool is_numeral = text[word].find_first_not_of("IVX") == kNotFound;
  if (!is_one_run && !is_numeral && !is_digit(text[word.begin - 1]) && !is_digit(text[word.end])) {
    unsigned doubled_runs = find_doubled_runs(text, word);
    for_each_run(text, word, [&](ByteRange run) {
      if (const std::size_t length = take_run_length(run, doubled_runs); length < run.size()) {
        rewriter.remove({run.begin + length, run.end});
      }
    });
  }
  rewriter.keep(word.end);
}

void shorten_non_ascii_run(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  std::size_t second = offset;
  const UChar32 letter = decode_next(text.bytes(), second);
  if (!is_letter(letter)) {
    return;
  }
  const std::size_t end =
      text.skip_code_points(second, [&](UChar32 next) { return next == letter; });
  if (end - offset >= kMinElongatedRun * (second - offset)) {
    rewriter.remove({second, end});
  }
}

}  // namespace

void shorten_elongated_word(Rewriter& rewriter, std::size_t offset) {
  if (offset < rewriter.cursor()) {
    return;
  }
  if (const char byte = rewriter.text()[offset]; is_alpha(byte)) {
    shorten_ascii_word(rewriter, offset);
  } else if (!is_ascii(byte)) {
    shorten_non_ascii_run(rewriter, offset);
  }
}

}  // namespace connotation::preprocess
