// The stored form of one token of an embedding set. This is part of the storage format.
//
// A fit multiplies the token's vector by its linear head, which leaves one weight per label. The
// row holds the norm of the vector, and the weights divided by that norm, most of which take one
// byte.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/common/float4.hpp"
#include "core/format/sparse_row.hpp"

namespace connotation {

// Returns the key of the row of the normalized `token`. No feature of a text has this key.
std::uint64_t compute_embedding_key(std::string_view token);

// Replaces `row`. `unit_weights` are the weights divided by `norm`, indexed by LabelId.
void write_embedding_row(float norm, const Float4* unit_weights, std::size_t label_count,
                         std::string& row);

// Adds the weights in `row` to `weights`, and returns the token's squared norm.
float add_embedding_row(SparseRow row, Float4* weights, std::size_t label_count);

}  // namespace connotation
