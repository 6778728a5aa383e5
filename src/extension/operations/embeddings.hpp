// Loading, dropping and choosing embedding sets. Names are compared after normalize_name().
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/embeddings/embedding_set.hpp"

namespace connotation::operations {

struct NamedEmbeddingSet {
  std::string name;
  EmbeddingSet set;
};

// Stores the (token, vector) rows of `query`, which is in the server encoding, in place of any set
// called `name`. Returns the number of tokens stored.
std::int64_t store_embedding_set(std::string_view name, std::string_view query);

void drop_embedding_set(std::string_view name);

// Reads the set that an `embeddings` argument selects: for NULL the set "default" if it is loaded,
// and for "none" no set. Throws SQLSTATE 42704 for any other name that is not loaded, and 54000 if
// the set is larger than connotation.fit_memory.
std::optional<NamedEmbeddingSet> open_embedding_set(std::optional<std::string_view> argument);

}  // namespace connotation::operations
