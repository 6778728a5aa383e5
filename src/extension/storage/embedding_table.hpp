// The table connotation_vectors, which holds embedding sets. Page 0 of a set is its header.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/embeddings/embedding_pages.hpp"
#include "extension/pg/tuplestore.hpp"

namespace connotation::storage {

struct EmbeddingSetSummary {
  std::string name;
  EmbeddingHeader header;
};

// These read under the active snapshot.
std::vector<EmbeddingSetSummary> list_embedding_sets();
std::optional<EmbeddingHeader> find_embedding_header(std::string_view name);
std::optional<EmbeddingSet> load_embedding_set(std::string_view name);

// Serializes changes to embedding sets until the transaction ends. It does not block readers.
class EmbeddingLock {
 public:
  EmbeddingLock();
};

// `pages` holds each page with its number. No set may have the name `name`.
void insert_embedding_set(const EmbeddingLock& lock, std::string_view name,
                          const EmbeddingHeader& header, const pg::BytesTuplestore& pages);

// Returns false if there is no such set. Throws SQLSTATE 40001 if the transaction's snapshot misses
// a committed change to it.
bool delete_embedding_set(const EmbeddingLock& lock, std::string_view name);

}  // namespace connotation::storage
