#include "core/preprocess/line_breaks.hpp"

#include <algorithm>

#include "core/preprocess/markdown.hpp"
#include "core/preprocess/word_set.hpp"

namespace connotation::preprocess {
namespace {

// The line lengths that mail clients and editors wrap at.
constexpr std::size_t kMinWrappedLineBytes = 60;
constexpr std::size_t kMaxWrappedLineBytes = 80;

// In text without capitals, only a line up to this length is taken for a sentence.
constexpr std::size_t kMaxLowercaseSentenceBytes = 20;

// Words that rarely end a sentence. "t" is the end of "don't".
constexpr WordSet kContinuingWords(
    "a am an and are as at be because been but by cannot for from had has have i if in is my never "
    "no not of or our really so t than that the their to very was were when will with without "
    "would your");

// Returns the size of the line that ends at `end`, at most kMaxWrappedLineBytes + 1.
std::size_t measure_line(TextView text, std::size_t end) {
  return end - text.skip_back(
                   end, [](char byte) { return byte != '\n'; },
                   subtract_saturating(end, kMaxWrappedLineBytes + 1));
}

// Whether the line that ends at `end` continues at `next`, on the following line.
bool is_hard_wrapped(TextView text, std::size_t end, std::size_t next) {
  const ByteRange last_word = text.get_previous_word(end);
  // The word is a complete answer in "Would buy again: no".
  if (kContinuingWords.contains(text[last_word]) && text[last_word.begin - 2] != ':') {
    return true;
  }
  if (is_lowercase_letter(text.get_code_point(next))) {
    return !is_lower(text[0]) || measure_line(text, end) > kMaxLowercaseSentenceBytes;
  }
  const std::size_t line_bytes = measure_line(text, end);
  return line_bytes >= kMinWrappedLineBytes && line_bytes <= kMaxWrappedLineBytes;
}

}  // namespace

void rewrite_line_break(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  const std::size_t line_end = text.skip_back(offset, is_blank, rewriter.cursor());
  const std::size_t next = text.skip(offset, is_space);
  const ByteRange marker{next, skip_line_marker(text, next)};
  const std::size_t word_end =
      text.skip_back(line_end, [](char byte) { return byte == '*' || byte == '_'; });
  const bool ends_with_word =
      is_digit(text[word_end - 1]) || is_letter(text.get_code_point_before(word_end));
  if (ends_with_word && next < text.size()) {
    const bool ends_paragraph = text.skip(offset + 1, is_blank) != next;
    const bool starts_item = !marker.empty() && text[next] != '>';
    if (ends_paragraph || starts_item || !is_hard_wrapped(text, word_end, marker.end)) {
      rewriter.insert(line_end, ".");
    }
  }
  if (marker.empty()) {
    rewriter.keep(next);
  } else {
    rewriter.remove(marker);
  }
}

void strip_first_line_marker(Rewriter& rewriter) {
  const TextView text = rewriter.text();
  if (const std::size_t end = skip_line_marker(text, 0);
      end > 0 && text.find_line_end(end) < text.size()) {
    rewriter.remove({0, end});
  }
}

}  // namespace connotation::preprocess
