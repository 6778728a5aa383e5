// Conversion between the server encoding and UTF-8, which models use in every database. Both
// functions may raise a PostgreSQL error, so they must run inside pg::call.
#pragma once

#include <string_view>

namespace connotation::pg {

// Converts `text` from the server encoding. Returns `text` itself if no conversion is needed, and
// otherwise a copy in the current memory context.
std::string_view to_utf8(std::string_view text);

// Converts `utf8` to a C string in the server encoding, in the current memory context. Case folding
// and import can produce characters that this encoding lacks; they are escaped, as in \x{3bc}.
char* from_utf8_escaped(std::string_view utf8);

}  // namespace connotation::pg
