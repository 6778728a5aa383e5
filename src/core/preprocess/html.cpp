#include "core/preprocess/html.hpp"

#include <algorithm>
#include <string_view>

#include "core/common/ranges.hpp"
#include "core/preprocess/quoted_reply.hpp"
#include "core/preprocess/word_set.hpp"

namespace connotation::preprocess {
namespace {

constexpr WordSet kBlockElements(
    "address article aside blockquote body br caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html li main nav ol option p "
    "pre section summary table tbody td tfoot th thead title tr ul");

// Inline elements that separate the words around them.
constexpr WordSet kReplacedElements("button iframe img input label select svg textarea video");

constexpr std::array<std::string_view, 2> kRawTextElements{"script", "style"};

constexpr ByteSet is_tag_name_byte([](char byte) {
  return is_alnum(byte) || is_one_of(byte, ":-");
});

struct Attributes {
  std::size_t tag_end = kNotFound;  // the offset after ">"
  bool has_value = false;
};

// Scans from the end of a tag's name to its ">". Fails at the next "<" that could start a tag, even
// in a quoted value, so that no byte is scanned for two tags.
Attributes scan_attributes(TextView text, std::size_t offset) {
  Attributes attributes;
  while (true) {
    offset = text.skip(offset, [](char byte) { return byte < '<' || byte > '>'; });
    if (text[offset] != '=') {
      attributes.tag_end = text[offset] == '>' ? offset + 1 : kNotFound;
      return attributes;
    }
    attributes.has_value = true;
    offset = text.skip(offset + 1, is_space);
    if (const char quote = text[offset]; quote == '"' || quote == '\'') {
      do {
        offset = text.skip(offset + 1, [&](char byte) { return byte != quote && byte != '<'; });
      } while (text[offset] == '<' && (is_space(text[offset + 1]) || is_digit(text[offset + 1])));
    }
  }
}

bool is_declaration(TextView text, std::size_t offset) {
  return text.matches(offset, "<!doctype") || text.matches(offset, "<![if") ||
         text.matches(offset, "<![endif") || text.matches(offset, "<?xml");
}

}  // namespace

void TagStripper::strip_tag(std::size_t offset) {
  const bool is_end_tag = text_[offset + 1] == '/';
  const std::size_t name_begin = offset + (is_end_tag ? 2 : 1);
  if (!is_alpha(text_[name_begin])) {
    strip_comment(offset);
    return;
  }
  const ByteRange name{name_begin, text_.skip(name_begin, is_tag_name_byte)};
  // This leaves <jo@example.com> and <https://example.com>.
  if (!is_space(text_[name.end]) && text_[name.end] != '>' && !text_.matches(name.end, "/>")) {
    return;
  }
  const auto [tag_end, has_value] =
      text_[name.end] == '>' ? Attributes{name.end + 1} : scan_attributes(text_, name.end);
  if (tag_end == kNotFound) {
    return;
  }
  const bool is_block = kBlockElements.contains(text_[name]);
  // Words without a value are more likely prose than attributes: "if a <b and c> d".
  if (!is_block && !has_value && !is_one_of(text_[text_.skip(name.end, is_space)], "/>")) {
    return;
  }
  const bool may_have_raw_text = !is_end_tag && to_lower(text_[name.begin]) == 's';
  rewriter_.remove({offset, may_have_raw_text ? skip_raw_text(name, tag_end) : tag_end});
  if (marks_quotes_ && text_.equals(name, "blockquote") &&
      (quote_depth_ > 0 || (!is_end_tag && is_email_quote({name.end, tag_end})))) {
    mark_quote(is_end_tag);
  } else if (is_block) {
    append_paragraph_break();
  } else if (!is_end_tag && kReplacedElements.contains(text_[name])) {
    rewriter_.append(" ");
  }
}

// Also removes declarations such as <!DOCTYPE html>.
void TagStripper::strip_comment(std::size_t offset) {
  if (is_declaration(text_, offset)) {
    if (const std::size_t end = scan_attributes(text_, offset + 1).tag_end; end != kNotFound) {
      rewriter_.remove({offset, end});
    }
  } else if (!is_comment_unclosed_ && text_.matches(offset, "<!--")) {
    std::size_t end = offset + 3;
    do {
      end = text_.skip(end + 1, [](char byte) { return byte != '>'; });
    } while (end < text_.size() && !text_.matches(end - 2, "--"));
    is_comment_unclosed_ = end >= text_.size();
    if (!is_comment_unclosed_) {
      rewriter_.remove({offset, end + 1});
    }
  }
}

// Returns the offset of the end tag if `name` is a script or a style sheet that has one, and
// `tag_end` otherwise.
std::size_t TagStripper::skip_raw_text(ByteRange name, std::size_t tag_end) {
  for (std::size_t i = 0; i < kRawTextElements.size(); ++i) {
    if (!text_.equals(name, kRawTextElements[i]) || is_raw_text_unclosed_[i]) {
      continue;
    }
    for (std::size_t offset = tag_end; offset < text_.size(); ++offset) {
      offset = text_.skip(offset, [](char byte) { return byte != '<'; });
      if (text_[offset + 1] == '/' && text_.matches(offset + 2, kRawTextElements[i])) {
        return offset;
      }
    }
    is_raw_text_unclosed_[i] = true;
  }
  return tag_end;
}

void TagStripper::append_paragraph_break() {
  const std::span<const char> output = rewriter_.output();
  if (!std::string_view(output.data(), output.size()).ends_with("\n\n")) {
    rewriter_.append("\n\n");
  }
}

// Web pages put reviews in a <blockquote> too. Mail clients give it type="cite" or a class such as
// "gmail_quote", or put it below an attribution.
bool TagStripper::is_email_quote(ByteRange attributes) const {
  for (std::size_t offset = attributes.begin; offset < attributes.end; ++offset) {
    check_interrupt_at(offset);
    const std::size_t value = offset + 5 + (is_one_of(text_[offset + 5], "\"'") ? 1 : 0);
    if ((text_.matches(offset, "type=") && text_.matches(value, "cite")) ||
        text_.matches(offset, "mail_quote")) {
      return true;
    }
  }
  const std::span<const char> output = rewriter_.output();
  const std::span<const char> tail = output.last(std::min(output.size(), kMaxHeaderBytes));
  const TextView above({tail.data(), tail.size()});
  const std::size_t end = above.skip_back(above.size(), is_space);
  const std::size_t begin = above.skip_back(end, [](char byte) { return byte != '\n'; });
  return end > 0 && !match_reply_header(above, above.get_next_line(begin)).empty();
}

void TagStripper::mark_quote(bool is_end_tag) {
  if (!is_end_tag && quote_depth_++ == 0) {
    rewriter_.append("\n\n> ");
    quote_begin_ = rewriter_.output().size();
    return;
  }
  if (is_end_tag && quote_depth_ > 0 && --quote_depth_ == 0) {
    ranges::replace(rewriter_.output().subspan(quote_begin_), '\n', ' ');
  }
  append_paragraph_break();
}

}  // namespace connotation::preprocess
