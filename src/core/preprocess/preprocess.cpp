// A text goes through up to three passes, each of which reads the output of the previous one:
//
//   decoding  HTML tags and entities, other escapes and Markdown links become plain text, in which
//             a block tag is a blank line. The pass is repeated if it has unescaped a tag.
//   email     Quoted replies, signatures, disclaimers and base64 runs are removed.
//   words     The rules that rewrite one word, link or line break. They share a pass, and the rule
//             that matches first consumes its input, so the path of a URL is never respelled.
//
// No pass reads the whole text. The prefilter marks the candidate offsets of all passes, and runs
// again only after a pass has changed the text. A rule that searches from its candidate either
// stops at the next candidate of its kind, has a constant limit, or remembers how far it has
// searched, which keeps the total time linear.
#include "core/preprocess/preprocess.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "core/common/interrupt.hpp"
#include "core/preprocess/elongation.hpp"
#include "core/preprocess/email.hpp"
#include "core/preprocess/emoji.hpp"
#include "core/preprocess/escapes.hpp"
#include "core/preprocess/html.hpp"
#include "core/preprocess/line_breaks.hpp"
#include "core/preprocess/links.hpp"
#include "core/preprocess/markdown.hpp"
#include "core/preprocess/ratings.hpp"
#include "core/preprocess/rewriter.hpp"
#include "core/preprocess/sign_off.hpp"
#include "core/preprocess/spelling.hpp"

namespace connotation::preprocess {
namespace {

constexpr int kMaxDecodingPasses = 3;

// Calls apply_rules(offset) for each candidate of `pass` that `rewriter` has not consumed.
template <typename ApplyRules>
void for_each_candidate(const Candidates& candidates, Pass pass, const Rewriter& rewriter,
                        ApplyRules apply_rules) {
  std::size_t count = 0;
  for (std::size_t offset = candidates.find_next(pass, rewriter.cursor()); offset != kNotFound;
       offset = candidates.find_next(pass, std::max(offset + 1, rewriter.cursor()))) {
    apply_rules(offset);
    check_interrupt_at(count++);
  }
}

// Returns whether the output can have tags that were escaped, as in &lt;br&gt; or \u003cbr\u003e.
bool run_decoding_pass(Rewriter& rewriter, const Candidates& candidates, PreprocessSteps steps) {
  TagStripper tags(rewriter, steps.contains(PreprocessStep::email));
  bool has_escaped_tag = false;
  const auto detect_escaped_tag = [&](std::size_t offset) {
    const char next = rewriter.text()[rewriter.cursor()];
    has_escaped_tag |= rewriter.cursor() > offset && !rewriter.output().empty() &&
                       rewriter.output().back() == '<' &&
                       (is_alpha(next) || is_one_of(next, "/!&"));
  };
  for_each_candidate(candidates, Pass::decoding, rewriter, [&](std::size_t offset) {
    switch (rewriter.text()[offset]) {
      case '<':
        return tags.strip_tag(offset);
      case '&':
        decode_entity(rewriter, offset);
        return detect_escaped_tag(offset);
      case '\\':
        decode_backslash_escape(rewriter, offset);
        return detect_escaped_tag(offset);
      case '=':
        return decode_quoted_printable(rewriter, offset);
      case ']':
        return strip_markdown_link(rewriter, offset);
      case '\'':
        return collapse_doubled_apostrophe(rewriter, offset);
      default:
        return;
    }
  });
  return has_escaped_tag;
}

void apply_spelling_rules(Rewriter& rewriter, std::size_t offset) {
  switch (rewriter.text().get_code_point(offset)) {
    case '.':
      return insert_space_after_period(rewriter, offset);
    case ':':
      return replace_shortcode(rewriter, offset);
    case '\'':
    case u'’':
      return split_elision(rewriter, offset);
    case u'★':
    case u'☆':
    case u'⭐':
      return replace_star_symbols(rewriter, offset);
    default:
      if (is_ascii(rewriter.text()[offset])) {
        replace_numeric_rating(rewriter, offset);
      } else if (remove_emoji_modifier(rewriter, offset) || remove_arabic_marks(rewriter, offset)) {
        return;
      }
      shorten_elongated_word(rewriter, offset);
  }
}

void run_words_pass(Rewriter& rewriter, const Candidates& candidates, PreprocessSteps steps) {
  const bool has_markup = steps.contains(PreprocessStep::markup);
  const bool has_links = steps.contains(PreprocessStep::links);
  const bool has_spelling = steps.contains(PreprocessStep::spelling);
  const TextView text = rewriter.text();
  LinkRewriter links(rewriter, has_links);
  EmphasisStripper emphasis(rewriter);
  // Every line feed is a candidate of Pass::email.
  if (has_markup && candidates.has_any(Pass::email)) {
    strip_first_line_marker(rewriter);
  }
  for_each_candidate(candidates, Pass::words, rewriter, [&](std::size_t offset) {
    if (links.consume_link(offset)) {
      return;
    }
    const char byte = text[offset];
    if (byte == '#') {
      if (has_links) {
        split_hashtag(rewriter, offset);
      }
    } else if (has_markup && byte == '\n') {
      rewrite_line_break(rewriter, offset);
    } else if (has_markup && (byte == '*' || byte == '_')) {
      emphasis.strip_delimiter(offset);
    } else if (has_markup && text[offset + 1] == ' ' && to_lower(byte) == 'n') {
      restore_apostrophe(rewriter, offset + 1);
    } else if (has_spelling) {
      apply_spelling_rules(rewriter, offset);
    }
  });
}

// Makes the output of `rewriter`, which writes to buffer.scratch, the input of the next pass.
std::string_view finish_pass(Rewriter& rewriter, PreprocessBuffer& buffer) {
  const std::string_view text = rewriter.finish();
  if (rewriter.is_modified()) {
    std::swap(buffer.result, buffer.scratch);
    buffer.candidates.scan(text);
  }
  return text;
}

std::string_view filter_email(std::string_view text, PreprocessBuffer& buffer) {
  if (buffer.candidates.has_any(Pass::email)) {
    Rewriter rewriter(text, buffer.scratch);
    EmailFilter filter(rewriter);
    filter.filter_first_line();
    for_each_candidate(buffer.candidates, Pass::email, rewriter,
                       [&](std::size_t offset) { filter.filter_at(offset); });
    if (filter.finish()) {
      text = finish_pass(rewriter, buffer);
    }
  }
  if (const std::size_t end = find_trailing_sign_off(TextView(text)); end != kNotFound) {
    text = text.substr(0, end);
    buffer.candidates.scan(text);
  }
  return text;
}

// Not inlined, so that a text without candidates does not pay for its stack frame.
[[gnu::noinline]] std::string_view run_passes(std::string_view text, PreprocessSteps steps,
                                              PreprocessBuffer& buffer) {
  const Candidates& candidates = buffer.candidates;
  bool needs_decoding =
      candidates.has_any(Pass::decoding) && steps.contains(PreprocessStep::markup);
  for (int i = 0; needs_decoding && i < kMaxDecodingPasses; ++i) {
    Rewriter rewriter(text, buffer.scratch);
    needs_decoding = run_decoding_pass(rewriter, candidates, steps);
    text = finish_pass(rewriter, buffer);
  }
  if ((candidates.has_any(Pass::email) || candidates.may_end_with_name()) &&
      steps.contains(PreprocessStep::email)) {
    text = filter_email(text, buffer);
  }
  if (candidates.has_any(Pass::words)) {
    Rewriter rewriter(text, buffer.scratch);
    run_words_pass(rewriter, candidates, steps);
    text = rewriter.finish();
  }
  return text;
}

}  // namespace
}  // namespace connotation::preprocess

namespace connotation {

std::string_view preprocess_text(std::string_view text, PreprocessSteps steps,
                                 PreprocessBuffer& buffer) {
  // A byte-order mark would hide the start of the first line from the rules.
  if (constexpr std::string_view kByteOrderMark = "\ufeff"; text.starts_with(kByteOrderMark))
      [[unlikely]] {
    text.remove_prefix(kByteOrderMark.size());
  }
  buffer.candidates.scan(text);
  return buffer.candidates.empty() ? text : preprocess::run_passes(text, steps, buffer);
}

}  // namespace connotation
