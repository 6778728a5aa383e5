// Chooses the items that best represent a collection.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace connotation {

// Greedily maximizes the sum, over all items, of the similarity to the closest chosen item, or 0 if
// that is greater. `similarities` is a symmetric matrix with `item_count` rows. Returns up to
// `max_count` indexes in the order chosen; a tie goes to the lower index.
std::vector<std::size_t> choose_representatives(std::span<const float> similarities,
                                                std::size_t item_count, std::size_t max_count);

}  // namespace connotation
