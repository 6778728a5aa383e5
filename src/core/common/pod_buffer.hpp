// A growable array of trivially copyable elements that can be written before its size is known.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "core/common/assert.hpp"

namespace connotation {

// Unlike std::vector, it does not initialize new elements, and it grows with realloc(), which
// remaps a large block instead of copying it. A huge text therefore causes no uninterruptible
// pause.
template <typename T>
class PodBuffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  PodBuffer() = default;
  PodBuffer(PodBuffer&& other) noexcept { *this = std::move(other); }
  PodBuffer& operator=(PodBuffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~PodBuffer() { std::free(data_); }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  // Returns the elements from index `first` to the end.
  [[nodiscard]] std::span<T> from(std::size_t first) const {
    CONNOTATION_ASSERT(first <= size_);
    return {data_ + first, data_ + size_};
  }

  // Ensures capacity for `count` more elements and returns a pointer to the first of them.
  // Invalidates earlier pointers.
  T* reserve_tail(std::size_t count) {
    if (count > capacity_ - size_) [[unlikely]] {
      reallocate(std::max(size_ + count, capacity_ + capacity_ / 2));
    }
    return data_ + size_;
  }

  // Sets the size without initializing anything. New elements must have been written through
  // reserve_tail().
  void resize(std::size_t size) {
    CONNOTATION_ASSERT(size <= capacity_);
    size_ = size;
  }

  void append(std::span<const T> items) {
    std::copy(items.begin(), items.end(), reserve_tail(items.size()));
    size_ += items.size();
  }

  // Also shrinks the allocation to at most 1 MB.
  void clear() {
    size_ = 0;
    if (capacity_ > kMaxRetainedCapacity) [[unlikely]] {
      reallocate(kMaxRetainedCapacity);
    }
  }

 private:
  static constexpr std::size_t kMaxRetainedCapacity = (std::size_t{1} << 20) / sizeof(T);

  [[gnu::noinline]] void reallocate(std::size_t capacity) {
    void* new_data = std::realloc(data_, capacity * sizeof(T));
    if (new_data == nullptr) {
      throw std::bad_alloc();
    }
    data_ = static_cast<T*>(new_data);
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace connotation
