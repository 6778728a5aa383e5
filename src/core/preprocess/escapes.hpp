// Decodes HTML entities, backslash escapes, quoted-printable and escaped apostrophes.
#pragma once

#include <cstddef>

#include "core/preprocess/rewriter.hpp"

namespace connotation::preprocess {

// Decodes &amp;, &#39; or &#x27; at `offset`, even if it was escaped again, as in &amp;#39;.
void decode_entity(Rewriter& rewriter, std::size_t offset);

// Decodes \n, \r, \t, \', \" or \u2019 at `offset`, except in a Windows path.
void decode_backslash_escape(Rewriter& rewriter, std::size_t offset);

// Decodes the quoted-printable escape or soft line break at `offset`, unless it could be ordinary
// text such as "x=41".
void decode_quoted_printable(Rewriter& rewriter, std::size_t offset);

// Rewrites "wasn''t" as "wasn't". `offset` is that of the first apostrophe.
void collapse_doubled_apostrophe(Rewriter& rewriter, std::size_t offset);

// Rewrites "wasn t" as "wasn't". `offset` is that of the space.
void restore_apostrophe(Rewriter& rewriter, std::size_t offset);

}  // namespace connotation::preprocess
