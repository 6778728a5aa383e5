// Removes HTML tags, comments, scripts and style sheets.
#pragma once

#include <array>
#include <cstddef>

#include "core/preprocess/rewriter.hpp"

namespace connotation::preprocess {

class TagStripper {
 public:
  // If `marks_quotes` is true, a <blockquote> element that quotes an e-mail becomes one line that
  // starts with ">".
  TagStripper(Rewriter& rewriter, bool marks_quotes)
      : rewriter_(rewriter), text_(rewriter.text()), marks_quotes_(marks_quotes) {}

  // Removes the tag that starts with the "<" at `offset`, if there is one. A block tag becomes a
  // blank line.
  void strip_tag(std::size_t offset);

 private:
  void strip_comment(std::size_t offset);
  std::size_t skip_raw_text(ByteRange name, std::size_t tag_end);
  void append_paragraph_break();
  [[nodiscard]] bool is_email_quote(ByteRange attributes) const;
  void mark_quote(bool is_end_tag);

  Rewriter& rewriter_;
  TextView text_;
  bool marks_quotes_;
  std::size_t quote_depth_ = 0;
  std::size_t quote_begin_ = 0;  // output offset of the outermost open <blockquote>

  // Set by a failed search for a terminator, so that no later tag repeats it.
  bool is_comment_unclosed_ = false;
  std::array<bool, 2> is_raw_text_unclosed_{};  // <script>, <style>
};

}  // namespace connotation::preprocess
