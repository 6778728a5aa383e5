// Reduces the variants of an emoji to one spelling.
#pragma once

#include <cstddef>

#include "core/preprocess/rewriter.hpp"

namespace connotation::preprocess {

// Replaces the :shortcode: at `offset` with its emoji.
void replace_shortcode(Rewriter& rewriter, std::size_t offset);

// Removes the skin tone, or the zero-width joiner and any gender sign, at `offset`. Other joined
// emoji become separate tokens. Returns false if neither is there.
bool remove_emoji_modifier(Rewriter& rewriter, std::size_t offset);

}  // namespace connotation::preprocess
