// Converts a head to the rows that a fit stores for the tokens of an embedding set.
#pragma once

#include <cstddef>

#include "core/format/entry_stream.hpp"
#include "core/training/fit/linear_head.hpp"
#include "core/training/fit/text_embedder.hpp"

namespace connotation {

// Throws if the rows would take more than `max_bytes`.
void check_embedding_row_bytes(std::size_t token_count, std::size_t label_count,
                               std::size_t max_bytes);

// Returns one row of embedding_row.hpp per token, without the bias of `head`. `embedder` must
// outlive the stream.
EntryStreamPtr make_embedding_entries(const TextEmbedder& embedder, LinearHead head,
                                      std::size_t label_count);

}  // namespace connotation
