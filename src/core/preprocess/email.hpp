// Removes the parts of an e-mail that are neither the sender's message nor one that it forwards.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/preprocess/disclaimer.hpp"
#include "core/preprocess/rewriter.hpp"

namespace connotation::preprocess {

// Quoted lines, base64 runs and MIME headers are removed wherever they are. If some content
// precedes it, the header of a quoted reply removes the rest of the text, and a sign-off, a
// signature or a disclaimer the rest of its message. Any other header starts a new message.
class EmailFilter {
 public:
  explicit EmailFilter(Rewriter& rewriter)
      : rewriter_(rewriter), text_(rewriter.text()), disclaimers_(text_) {}

  // Must be called first, because no line feed precedes the first line.
  void filter_first_line();

  // Applies the rules to the candidate at `offset`.
  void filter_at(std::size_t offset);

  // Must be called last. Returns whether something was removed, and a word remains.
  bool finish();

 private:
  enum class Section : std::uint8_t {
    body,
    header,          // the fields above a new message
    trailer,         // from `trailer_begin_` on; removed once its end is known
    quoted_forward,  // the rest of the text, which is kept although it is quoted
  };

  void filter_line(ByteRange line, bool starts_paragraph);
  void filter_header_line(ByteRange line);
  void filter_quoted_line(ByteRange line);
  void filter_body_line(ByteRange line, bool starts_paragraph);
  void filter_signature(std::size_t begin, ByteRange line);
  void filter_reply_header(ByteRange header);
  void filter_disclaimer(ByteRange disclaimer);
  void filter_base64(std::size_t offset);
  bool starts_forward(std::size_t offset);
  void start_message(ByteRange header);
  void start_trailer(std::size_t offset);
  void end_trailer(std::size_t offset);
  void remove(ByteRange range);

  // Whether a word of the current message before `offset` was not removed. Calls must be in
  // ascending order of `offset`.
  bool has_content_before(std::size_t offset);

  Rewriter& rewriter_;
  TextView text_;
  DisclaimerFinder disclaimers_;
  Section section_ = Section::body;
  std::size_t message_begin_ = 0;
  std::size_t trailer_begin_ = 0;
  bool has_content_ = false;
  bool has_earlier_content_ = false;  // in a previous message
  bool has_quotation_ = false;        // in the current message

  // The offsets up to which each search has examined the text.
  std::size_t content_search_end_ = 0;
  std::size_t line_search_end_ = 0;
  std::size_t base64_search_end_ = 0;
};

}  // namespace connotation::preprocess
