#include "core/preprocess/email.hpp"

#include <algorithm>
#include <utility>

#include "core/preprocess/attachment.hpp"
#include "core/preprocess/prefilter.hpp"
#include "core/preprocess/quoted_reply.hpp"
#include "core/preprocess/sign_off.hpp"

namespace connotation::preprocess {

void EmailFilter::filter_first_line() {
  const ByteRange line = text_.get_next_line(0);
  line_search_end_ = line.end;
  if (is_greeting(text_, line)) {
    remove(line);
  } else {
    filter_line(line, true);
  }
}

void EmailFilter::filter_at(std::size_t offset) {
  if (offset % kBase64WindowBytes == 0 && offset >= base64_search_end_ &&
      section_ != Section::trailer) {
    filter_base64(offset);
    if (offset < rewriter_.cursor()) {
      return;
    }
  }
  if (section_ == Section::quoted_forward) {
    return;
  }
  const char byte = text_[offset];
  if (byte == '\n') {
    if (offset >= line_search_end_) {
      const ByteRange line = text_.get_next_line(offset);
      line_search_end_ = line.end;
      filter_line(line, text_.skip(offset + 1, is_blank) != line.begin);
    }
  } else if (byte == '-' || text_[offset + 3] == ':') {
    if (section_ != Section::header) {
      filter_reply_header(find_inline_reply_header(text_, byte == '-' ? offset : offset + 3));
    }
  } else if (section_ != Section::trailer) {
    filter_disclaimer(disclaimers_.find_around_keyword(offset));
  }
}

bool EmailFilter::finish() {
  end_trailer(text_.size());
  return rewriter_.is_modified() && (has_earlier_content_ || has_content_before(text_.size()));
}

void EmailFilter::filter_line(ByteRange line, bool starts_paragraph) {
  if (line.empty()) {
    return;
  }
  if (section_ == Section::header) {
    filter_header_line(line);
  }
  if (section_ == Section::header || section_ == Section::quoted_forward ||
      rewriter_.cursor() >= line.end) {
    return;
  }
  if (is_quoted_line(text_, line)) {
    filter_quoted_line(line);
  } else if (const ByteRange header = match_reply_header(text_, line); !header.empty()) {
    filter_reply_header(header);
    if (section_ == Section::header && !match_header_field(text_, line).name.empty()) {
      filter_header_line(line);
    }
  } else if (section_ == Section::body) {
    filter_body_line(line, starts_paragraph);
  }
}

// Removes a field, or ends the header.
void EmailFilter::filter_header_line(ByteRange line) {
  if (const auto [name, has_content] = match_header_field(text_, line); !name.empty()) {
    remove(has_content ? name : line);
  } else if (is_quoted_line(text_, line)) {
    section_ = Section::quoted_forward;
  } else {
    section_ = Section::body;
    if (is_greeting(text_, line)) {
      remove(line);
    }
  }
}

void EmailFilter::filter_quoted_line(ByteRange line) {
  if (starts_forward(line.begin)) {
    end_trailer(line.begin);
    section_ = Section::quoted_forward;
  } else if (section_ == Section::body) {
    remove({line.begin, text_.find_line_end(line.end)});
  }
}

void EmailFilter::filter_body_line(ByteRange line, bool starts_paragraph) {
  if (is_mime_header(text_, line)) {
    remove({line.begin, text_.find_line_end(line.end)});
  } else if (starts_signature(text_, line, starts_paragraph)) {
    filter_signature(line.begin, line);
  } else if (const std::size_t begin = find_sign_off_above(text_, line); begin != kNotFound) {
    filter_signature(begin, line);
  } else if (is_horizontal_rule(text_, line)) {
    remove(line);
  } else {
    filter_disclaimer(disclaimers_.find_at_line(line));
  }
}

// The signature starts at `begin`, in or above `line`.
void EmailFilter::filter_signature(std::size_t begin, ByteRange line) {
  if (!has_content_before(begin)) {
    return;
  }
  if (const std::size_t end = find_signature_end(text_, line); end < text_.size()) {
    remove({begin, end});
  } else {
    start_trailer(begin);
  }
}

void EmailFilter::filter_reply_header(ByteRange header) {
  if (header.empty()) {
    return;
  }
  const bool is_quotation_marked = text_[text_.skip(header.end, is_space)] == '>' &&
                                   text_[header.end - 1] == ':' &&
                                   text_[text_.skip(header.end, is_blank)] == '\n';
  const bool is_forward = starts_forward(header.begin);
  if (!is_forward && is_quotation_marked && section_ == Section::body) {
    remove(header);  // the reply may continue below the quotation
  } else if (is_forward || !has_content_before(header.begin)) {
    start_message(header);
  } else {
    end_trailer(header.begin);
    remove({header.begin, text_.size()});
  }
}

void EmailFilter::filter_disclaimer(ByteRange disclaimer) {
  if (disclaimer.empty()) {
    return;
  }
  if (has_content_before(disclaimer.begin)) {
    start_trailer(disclaimer.begin);
  } else {
    remove(disclaimer);  // a banner above the message
  }
}

void EmailFilter::filter_base64(std::size_t offset) {
  const ByteRange run = get_base64_run(text_, offset, rewriter_.cursor());
  base64_search_end_ = run.end;
  if (is_encoded_data(text_, run)) {
    remove({run.begin, skip_base64_lines(text_, run.end)});
  }
}

// Only the first quotation of a message counts, because a reply can quote an earlier forward.
bool EmailFilter::starts_forward(std::size_t offset) {
  return !std::exchange(has_quotation_, true) && is_forwarded(text_, message_begin_, offset);
}

void EmailFilter::start_message(ByteRange header) {
  end_trailer(header.begin);
  remove(header);
  has_earlier_content_ |= std::exchange(has_content_, false);
  has_quotation_ = false;
  message_begin_ = header.end;
  section_ = Section::header;
}

void EmailFilter::start_trailer(std::size_t offset) {
  section_ = Section::trailer;
  trailer_begin_ = offset;
}

void EmailFilter::end_trailer(std::size_t offset) {
  if (section_ == Section::trailer) {
    remove({trailer_begin_, offset});
    section_ = Section::body;
  }
}

// The part of `range` that is already consumed stays as it is.
void EmailFilter::remove(ByteRange range) {
  range.begin = std::max(range.begin, rewriter_.cursor());
  if (range.begin < range.end) {
    has_content_before(range.begin);
    content_search_end_ = std::max(content_search_end_, range.end);
    rewriter_.remove(range);
  }
}

bool EmailFilter::has_content_before(std::size_t offset) {
  if (!has_content_ && offset > content_search_end_) {
    has_content_ = contains_word(text_, {content_search_end_, offset});
    content_search_end_ = offset;
  }
  return has_content_;
}

}  // namespace connotation::preprocess
