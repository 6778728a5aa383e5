// Recognizes quoted lines, and the headers that mail clients put above a quoted message.
#pragma once

#include <cstddef>

#include "core/preprocess/text_view.hpp"

namespace connotation::preprocess {

inline constexpr std::size_t kMaxHeaderBytes = 200;

// Whether `line` starts with a ">" that is not part of an emoticon or a comparison.
bool is_quoted_line(TextView text, ByteRange line);

// Returns the header that starts at `line`, or an empty range. A header is an attribution such as
// "On 3 May, Jo wrote:", a separator such as "--- Original Message ---", or a "From:" field that
// other fields follow.
ByteRange match_reply_header(TextView text, ByteRange line);

// The same for a header inside a line, as in text whose line breaks were replaced by spaces.
// `offset` is that of a colon or of the first hyphen in it.
ByteRange find_inline_reply_header(TextView text, std::size_t offset);

// Whether the message whose header or first quoted line is at `offset` is forwarded, and not
// replied to: it starts with a separator that says so, or the text from `note_begin` on is a
// short note such as "FYI".
bool is_forwarded(TextView text, std::size_t note_begin, std::size_t offset);

struct HeaderField {
  ByteRange name;            // with its colon; empty if there is no field
  bool has_content = false;  // the subject, or a whole message on one line
};

// Matches a field such as "To: Jo" at the start of `line`.
HeaderField match_header_field(TextView text, ByteRange line);

}  // namespace connotation::preprocess
