#include "core/preprocess/markdown.hpp"

#include <string_view>

namespace connotation::preprocess {
namespace {

// The number of runs that are examined for a closing delimiter, which allows for nested emphasis.
constexpr int kMaxExaminedRuns = 5;
constexpr std::size_t kMaxEmphasisBytes = 1000;

bool is_word_character(UChar32 code_point) {
  return is_alphabetic(code_point) || (code_point >= '0' && code_point <= '9');
}

bool is_link_target(std::string_view target) {
  target = target.substr(0, target.find(" \""));  // an optional title follows
  return target.find(' ') == kNotFound && target.find_first_of("/.#:") != kNotFound;
}

}  // namespace

void strip_markdown_link(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  if (text[offset + 1] != '(') {
    return;
  }
  const auto is_inside = [](char byte) { return !is_one_of(byte, "[]()\n"); };
  std::size_t end = text.skip(offset + 2, is_inside);
  if (text[end] == '(') {  // one nested pair, as in /wiki/Mercury_(planet)
    end = text.skip(end + 1, is_inside);
    end = text[end] == ')' ? text.skip(end + 1, is_inside) : end;
  }
  if (text[end] != ')' || !is_link_target(text[{offset + 2, end}])) {
    return;
  }
  const std::size_t label = text.skip_back(
      offset, [](char byte) { return !is_one_of(byte, "[]\n"); }, rewriter.cursor());
  if (label > rewriter.cursor() && text[label - 1] == '[') {
    const bool is_image =
        label - 1 > rewriter.cursor() && text[label - 2] == '!' && is_space(text[label - 3]);
    rewriter.remove({label - (is_image ? 2 : 1), label});
    rewriter.remove({offset, end + 1});
  } else {
    // The "[" was consumed with an entity or a tag in the label, so the "]" stays too.
    rewriter.remove({offset + 1, end + 1});
  }
}

std::size_t skip_line_marker(TextView text, std::size_t offset) {
  constexpr std::string_view kBullet = "•";
  constexpr std::size_t kMaxHeadingLevel = 6;
  constexpr std::size_t kMaxItemDigits = 2;
  const char first = text[offset];
  std::size_t end = offset;
  if (is_one_of(first, "-*+>")) {
    ++end;
  } else if (first == '#') {
    end = text.skip(
        offset, [](char byte) { return byte == '#'; }, offset + kMaxHeadingLevel);
  } else if (is_digit(first)) {
    end = text.skip(offset, is_digit, offset + kMaxItemDigits);
    end = is_one_of(text[end], ".)") ? end + 1 : offset;
  } else if (text.matches(offset, kBullet)) {
    end += kBullet.size();
  }
  return end > offset && is_blank(text[end]) ? text.skip(end, is_blank) : offset;
}

void EmphasisStripper::strip_delimiter(std::size_t offset) {
  const ByteRange run = get_run(offset);
  if (run.size() <= kMaxDelimiterBytes) {
    std::size_t& closer_end = closer_ends_[text_[offset] == '*' ? 0 : 1][run.size() - 1];
    if (closer_end < run.end) {
      closer_end = find_closer(run);
      if (closer_end != 0) {
        return rewriter_.remove(run);
      }
    } else if (closer_end == run.end) {
      return rewriter_.remove(run);
    }
  }
  rewriter_.keep(run.end);
}

ByteRange EmphasisStripper::get_run(std::size_t offset) const {
  return {offset, text_.skip(offset, [&](char byte) { return byte == text_[offset]; })};
}

// Returns the end of the delimiter that closes `opener`, or 0.
std::size_t EmphasisStripper::find_closer(ByteRange opener) const {
  const char first = text_[opener.end];
  // The last test leaves emoticons such as -_- and *_*.
  if (is_word_character(text_.get_code_point_before(opener.begin)) || is_space(first) ||
      (!is_alnum(first) && first == text_[opener.begin - 1])) {
    return 0;
  }
  const char delimiter = text_[opener.begin];
  ByteRange run = opener;
  for (int i = 0; i < kMaxExaminedRuns; ++i) {
    const std::size_t next = text_.skip(
        run.end, [&](char byte) { return byte != delimiter; }, opener.end + kMaxEmphasisBytes);
    if (text_[next] != delimiter) {
      return 0;
    }
    run = get_run(next);
    if (run.size() == opener.size() && run.begin > opener.end + (is_alnum(first) ? 0 : 1) &&
        !is_space(text_[run.begin - 1]) && !is_word_character(text_.get_code_point(run.end))) {
      return run.end;
    }
  }
  return 0;
}

}  // namespace connotation::preprocess
