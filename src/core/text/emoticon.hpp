// Recognizes ASCII emoticons, which UAX #29 word breaking splits into several tokens.
#pragma once

#include <cstddef>

#include "core/text/token_buffer.hpp"

namespace connotation {

// Returns the length in bytes of the emoticon that starts at `text`, or 0. `text` must point into
// case-folded text with a separator somewhere before and after it.
//
// ascii::find_token_boundaries() relies on every emoticon starting with one of :;<= or having an
// underscore as its second byte.
std::size_t match_emoticon(const char* text);

// Merges the tokens of each emoticon into one emoji token. Only tokens from index `first` on are
// examined; they must be in text order.
void merge_emoticon_tokens(TokenBuffer& buffer, std::size_t first);

}  // namespace connotation
