// Repairs word boundaries, and removes optional Arabic marks.
#pragma once

#include <cstddef>

#include "core/preprocess/rewriter.hpp"

namespace connotation::preprocess {

// Rewrites "twice.Broke" as "twice. Broke", but leaves "e.g.", "example.com" and "report.pdf".
// `offset` is that of the period.
void insert_space_after_period(Rewriter& rewriter, std::size_t offset);

// Rewrites French "l'hôtel" as "l hôtel". The apostrophe at `offset` is dropped because, as
// punctuation, it would end a negation scope.
void split_elision(Rewriter& rewriter, std::size_t offset);

// Removes the tatweels and diacritics at `offset`. Returns false if there is none.
bool remove_arabic_marks(Rewriter& rewriter, std::size_t offset);

}  // namespace connotation::preprocess
