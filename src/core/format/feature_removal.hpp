// Removes features from a model that may have weights from unlabelled texts or embeddings.
#pragma once

#include <functional>

#include "core/format/entry_stream.hpp"

namespace connotation {

// Removes the text, the counts and the residuals of each entry whose row satisfies `should_remove`.
// What remains is a redacted entry with the count-independent columns, if there are any.
EntryStreamPtr remove_features(EntryStreamPtr entries,
                               std::function<bool(SparseRow)> should_remove);

}  // namespace connotation
