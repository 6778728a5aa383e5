// Recognizes base64 data and the MIME headers around it.
#pragma once

#include <cstddef>

#include "core/preprocess/text_view.hpp"

namespace connotation::preprocess {

// Returns the run of base64 characters around `offset` that starts no earlier than `limit`.
ByteRange get_base64_run(TextView text, std::size_t offset, std::size_t limit);

// Whether a result of get_base64_run() is too long and too mixed to be words or part of a URL.
bool is_encoded_data(TextView text, ByteRange run);

// Returns the end of the lines that continue the encoded data that ends at `offset`.
std::size_t skip_base64_lines(TextView text, std::size_t offset);

// Whether `line` is a header such as "Content-Type: image/png", or a multipart boundary.
bool is_mime_header(TextView text, ByteRange line);

}  // namespace connotation::preprocess
