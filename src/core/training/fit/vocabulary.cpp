#include "core/training/fit/vocabulary.hpp"

#include <algorithm>

#include "core/common/assert.hpp"
#include "core/common/float4.hpp"
#include "core/common/interrupt.hpp"

namespace connotation {
namespace {

constexpr std::size_t kBytesPerEntry = 160;

// Evictions are batched: the size may exceed its limit by this part of it. The SVM's weights are
// not allocated yet, which leaves the memory for that.
constexpr std::size_t kEvictionBatchDivisor = 4;

}  // namespace

Vocabulary::Vocabulary(std::size_t max_bytes, std::size_t label_count)
    : max_size_(max_bytes / (kBytesPerEntry + get_vector_count(label_count) * sizeof(Float4))) {}

Vocabulary::Column Vocabulary::add(Entry entry) {
  CONNOTATION_ASSERT(!find(entry.key) && admits(entry.get_rank()));
  if (entries_.size() > max_size_ + max_size_ / kEvictionBatchDivisor) {
    trim();
  }
  const Column column{static_cast<std::uint32_t>(entries_.size()), entry.scale};
  columns_.emplace(entry.key, column);
  entries_.push_back(std::move(entry));
  return column;
}

bool Vocabulary::trim() {
  if (entries_.size() > max_size_) {
    std::size_t step_count = 0;
    const auto first_evicted = entries_.begin() + static_cast<std::ptrdiff_t>(max_size_);
    std::nth_element(entries_.begin(), first_evicted, entries_.end(),
                     [&](const Entry& a, const Entry& b) {
                       check_interrupt_at(step_count++);
                       return a.get_rank() > b.get_rank();
                     });
    if (admits(first_evicted->get_rank())) {
      max_evicted_ = first_evicted->get_rank();
    }
    entries_.erase(first_evicted, entries_.end());
    columns_.clear();
    for (std::uint32_t index = 0; index < entries_.size(); ++index) {
      check_interrupt_at(index);
      columns_.emplace(entries_[index].key, Column{index, entries_[index].scale});
    }
  }
  return max_evicted_.has_value();
}

}  // namespace connotation
