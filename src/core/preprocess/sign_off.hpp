// Recognizes the greeting, the sign-off and the signature of a message.
#pragma once

#include <cstddef>

#include "core/preprocess/text_view.hpp"

namespace connotation::preprocess {

// Whether `range` has a word other than a mention.
bool contains_word(TextView text, ByteRange range);

// Whether `line` is only a greeting, such as "Good morning," or "Dear Ms Berg".
bool is_greeting(TextView text, ByteRange line);

// Whether `line` consists of three or more of - _ =.
bool is_horizontal_rule(TextView text, ByteRange line);

// Whether `line` is the separator "--", a footer such as "Sent from my phone", a sign-off above a
// name, or a name above contact details.
bool starts_signature(TextView text, ByteRange line, bool starts_paragraph);

// Returns the start of the sign-off if `line` is a name and the previous line has content and then
// a sign-off, and kNotFound otherwise.
std::size_t find_sign_off_above(TextView text, ByteRange line);

// Returns the start of a postscript below the signature that starts at `line`, or else the end of
// the text.
std::size_t find_signature_end(TextView text, ByteRange line);

// Returns the end of the content if a sign-off with a name ("Thanks, Jo") or a footer follows it on
// the last line, and kNotFound otherwise.
std::size_t find_trailing_sign_off(TextView text);

}  // namespace connotation::preprocess
