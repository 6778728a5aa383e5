// Applies replacements to a text from left to right, and copies it only if there is one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

#include "core/common/assert.hpp"
#include "core/common/pod_buffer.hpp"
#include "core/common/utf.hpp"
#include "core/preprocess/text_view.hpp"

namespace connotation::preprocess {

class Rewriter {
 public:
  // `text` must not point into `output`.
  Rewriter(std::string_view text, PodBuffer<char>& output) : text_(text), output_(output) {
    output_.clear();
  }

  [[nodiscard]] TextView text() const { return text_; }

  // The input before this offset has been consumed and can no longer be replaced.
  [[nodiscard]] std::size_t cursor() const { return cursor_; }
  [[nodiscard]] bool is_modified() const { return copied_end_ > 0 || output_.size() > 0; }

  // The output up to the end of the last replacement.
  [[nodiscard]] std::span<char> output() const { return output_.from(0); }

  // Consumes the input up to `end` without changing it.
  void keep(std::size_t end) {
    CONNOTATION_ASSERT(cursor_ <= end && end <= text_.size());
    cursor_ = end;
  }

  [[gnu::always_inline]] void replace(ByteRange range, std::string_view replacement) {
    remove(range);
    append(replacement);
  }

  void insert(std::size_t offset, std::string_view bytes) { replace({offset, offset}, bytes); }

  // A rule that reaches its search limit can stop inside a code point, which must not be split.
  void remove(ByteRange range) {
    CONNOTATION_ASSERT(cursor_ <= range.begin && range.begin <= range.end &&
                       range.end <= text_.size());
    append(text_[{copied_end_, align_to_code_point(range.begin)}]);
    copied_end_ = align_to_code_point(range.end);
    cursor_ = range.end;
  }

  // Extends the last replacement.
  [[gnu::always_inline]] void append(std::string_view bytes) {
    if (!bytes.empty()) {
      std::memcpy(output_.reserve_tail(bytes.size()), bytes.data(), bytes.size());
      output_.resize(output_.size() + bytes.size());
    }
  }

  void append_code_point(UChar32 code_point) {
    output_.reserve_tail(U8_MAX_LENGTH);
    std::size_t size = output_.size();
    U8_APPEND_UNSAFE(output_.data(), size, code_point);
    output_.resize(size);
  }

  // Returns the input itself if nothing was replaced, and otherwise the output without surrounding
  // whitespace.
  std::string_view finish() {
    if (!is_modified()) {
      return text_.bytes();
    }
    remove({text_.size(), text_.size()});
    const TextView result({output_.data(), output_.size()});
    const std::size_t begin = result.skip(0, is_space);
    return result[{begin, result.skip_back(result.size(), is_space, begin)}];
  }

 private:
  [[nodiscard]] std::size_t align_to_code_point(std::size_t offset) const {
    return U8_IS_TRAIL(text_[offset])
               ? std::max(find_code_point_start(text_.bytes(), offset), copied_end_)
               : offset;
  }

  TextView text_;
  PodBuffer<char>& output_;
  std::size_t cursor_ = 0;
  std::size_t copied_end_ = 0;  // output_ corresponds to the input before this offset
};

}  // namespace connotation::preprocess
