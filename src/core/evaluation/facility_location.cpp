#include "core/evaluation/facility_location.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <utility>

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"

namespace connotation {

// The objective is submodular: an item's gain never rises. So the queue holds upper bounds, and
// only its top needs to be recomputed (Minoux's lazy greedy algorithm).
std::vector<std::size_t> choose_representatives(std::span<const float> similarities,
                                                std::size_t item_count, std::size_t max_count) {
  CONNOTATION_ASSERT(similarities.size() == item_count * item_count);
  using Entry = std::pair<float, std::size_t>;  // the negated gain, and the index
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (std::size_t i = 0; i < item_count; ++i) {
    queue.emplace(-std::numeric_limits<float>::infinity(), i);
  }

  std::vector<float> best_similarities(item_count);
  std::vector<std::size_t> chosen;
  while (chosen.size() < max_count && !queue.empty()) {
    check_interrupt();
    Entry entry{0, queue.top().second};
    queue.pop();
    const std::span<const float> row = similarities.subspan(entry.second * item_count, item_count);
    for (std::size_t i = 0; i < item_count; ++i) {
      entry.first -= std::max(row[i] - best_similarities[i], 0.0F);
    }
    if (!queue.empty() && queue.top() < entry) {
      queue.push(entry);
      continue;
    }
    chosen.push_back(entry.second);
    for (std::size_t i = 0; i < item_count; ++i) {
      best_similarities[i] = std::max(best_similarities[i], row[i]);
    }
  }
  return chosen;
}

}  // namespace connotation
