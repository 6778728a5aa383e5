// Character classes and bounds-checked scanning for the preprocessing rules.
//
// Stored counts depend on the output of preprocessing, so the classes are fixed code point ranges
// and not ICU properties, which change with the Unicode version.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/ranges.hpp"
#include "core/common/utf.hpp"

namespace connotation::preprocess {

inline constexpr std::size_t kNotFound = std::string_view::npos;

constexpr bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_upper(char byte) { return byte >= 'A' && byte <= 'Z'; }
constexpr bool is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
constexpr bool is_alpha(char byte) { return is_lower(static_cast<char>(byte | 0x20)); }
constexpr bool is_alnum(char byte) { return is_alpha(byte) || is_digit(byte); }
constexpr bool is_space(char byte) { return static_cast<unsigned char>(byte) <= ' '; }
constexpr bool is_blank(char byte) { return is_space(byte) && byte != '\n'; }
constexpr bool is_alpha_or_non_ascii(char byte) { return is_alpha(byte) || !is_ascii(byte); }
constexpr char to_lower(char byte) { return is_upper(byte) ? static_cast<char>(byte + 32) : byte; }

constexpr bool is_one_of(char byte, std::string_view bytes) {
  return ranges::find(bytes, byte) != bytes.end();
}

// A predicate on bytes as a table, which replaces several unpredictable branches with one load.
class ByteSet {
 public:
  template <typename Predicate>
  consteval explicit ByteSet(Predicate predicate) {
    for (std::size_t byte = 0; byte < members_.size(); ++byte) {
      members_[byte] = predicate(static_cast<char>(byte));
    }
  }

  constexpr bool operator()(char byte) const { return members_[static_cast<unsigned char>(byte)]; }

 private:
  std::array<bool, 256> members_{};
};

// Letters and marks of the scripts that separate words with spaces, from Latin to Arabic.
constexpr bool is_alphabetic(UChar32 code_point) {
  if (code_point < 0x80) {
    return is_alpha(static_cast<char>(code_point));
  }
  return (code_point >= u'À' && code_point < 0x600 && code_point != u'×' && code_point != u'÷') ||
         (code_point >= 0x620 && code_point < 0x660) || (code_point >= 0x66e && code_point < 0x6d4);
}

// Also includes the Indic, Southeast Asian and East Asian scripts.
constexpr bool is_letter(UChar32 code_point) {
  return is_alphabetic(code_point) || (code_point >= 0x900 && code_point < 0x2000) ||
         (code_point >= 0x3040 && code_point < 0xd800);
}

// These two cover ASCII, Latin-1, Greek and Cyrillic.
constexpr bool is_uppercase_letter(UChar32 code_point) {
  return (code_point >= 'A' && code_point <= 'Z') || (code_point >= u'À' && code_point <= u'Þ') ||
         (code_point >= u'Α' && code_point <= u'Ω') || (code_point >= u'Ѐ' && code_point <= u'Я');
}
constexpr bool is_lowercase_letter(UChar32 code_point) {
  return (code_point >= 'a' && code_point <= 'z') || (code_point >= u'ß' && code_point <= u'ÿ') ||
         (code_point >= u'ά' && code_point <= u'ώ') || (code_point >= u'а' && code_point <= u'џ');
}

// Returns `offset - distance`, or 0 if that would be negative.
constexpr std::size_t subtract_saturating(std::size_t offset, std::size_t distance) {
  return offset - std::min(offset, distance);
}

// The byte offsets [begin, end).
struct ByteRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return begin == end; }
};

// A view of UTF-8 text in which every out-of-range offset, including one that wrapped around below
// 0, reads as a line feed. Rules can therefore look ahead and behind without bounds checks.
class TextView {
 public:
  explicit TextView(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }

  char operator[](std::size_t offset) const { return offset < size() ? bytes_[offset] : '\n'; }
  std::string_view operator[](ByteRange range) const {
    CONNOTATION_ASSERT(range.empty() || (range.begin < range.end && range.end <= size()));
    return {bytes_.data() + std::min(range.begin, size()), range.size()};
  }

  [[nodiscard]] UChar32 get_code_point(std::size_t offset) const {
    return is_ascii((*this)[offset]) ? (*this)[offset] : decode_at(bytes_, offset);
  }
  [[nodiscard]] UChar32 get_code_point_before(std::size_t offset) const {
    return is_ascii((*this)[offset - 1])
               ? (*this)[offset - 1]
               : decode_at(bytes_, find_code_point_start(bytes_, offset - 1));
  }

  // Whether `lowercase` occurs at `offset`, ignoring ASCII case.
  [[nodiscard]] bool matches(std::size_t offset, std::string_view lowercase) const {
    return ranges::all_of(lowercase,
                          [&](char byte) { return to_lower((*this)[offset++]) == byte; });
  }
  [[nodiscard]] bool equals(ByteRange range, std::string_view lowercase) const {
    return range.size() == lowercase.size() && matches(range.begin, lowercase);
  }

  // Returns the first offset from `offset` on whose byte fails `predicate`, at most `limit`.
  template <typename Predicate>
  [[nodiscard, gnu::always_inline]] std::size_t skip(std::size_t offset, const Predicate& predicate,
                                                     std::size_t limit = kNotFound) const {
    limit = std::min(limit, size());
    while (true) {
      const std::size_t batch_end = std::min(limit, offset + kIterationsPerCheck);
      while (offset < batch_end && predicate(bytes_[offset])) {
        ++offset;
      }
      if (offset < batch_end || offset >= limit) [[likely]] {
        return offset;
      }
      check_interrupt();
    }
  }

  // Returns the start of the run of bytes that satisfy `predicate` and end at `offset`, at least
  // `limit`.
  template <typename Predicate>
  [[nodiscard, gnu::always_inline]] std::size_t skip_back(std::size_t offset,
                                                          const Predicate& predicate,
                                                          std::size_t limit = 0) const {
    CONNOTATION_ASSERT(offset <= size());
    while (true) {
      const std::size_t batch_begin =
          std::max(limit, subtract_saturating(offset, kIterationsPerCheck));
      while (offset > batch_begin && predicate(bytes_[offset - 1])) {
        --offset;
      }
      if (offset > batch_begin || offset <= limit) [[likely]] {
        return offset;
      }
      check_interrupt();
    }
  }

  // Returns the end of the run of code points from `offset` that satisfy `predicate` and start
  // before `limit`.
  template <typename Predicate>
  [[nodiscard]] std::size_t skip_code_points(std::size_t offset, const Predicate& predicate,
                                             std::size_t limit = kNotFound) const {
    limit = std::min(limit, size());
    for (std::size_t next = offset, count = 0; next < limit && predicate(decode_next(bytes_, next));
         offset = next) {
      check_interrupt_at(count++);
    }
    return offset;
  }

  // Returns the offset of the first line feed from `offset` on, or size().
  [[nodiscard]] std::size_t find_line_end(std::size_t offset) const {
    return std::min(bytes_.find('\n', offset), size());
  }

  // Returns the first non-blank line from `offset` on, without surrounding whitespace. The range is
  // empty at the end of the text.
  [[nodiscard]] ByteRange get_next_line(std::size_t offset) const {
    const std::size_t begin = skip(offset, is_space);
    return {begin, skip_back(find_line_end(begin), is_space, begin)};
  }

  // These return the ASCII letters after or before `offset`, skipping blanks.
  [[nodiscard]] ByteRange get_next_word(std::size_t offset) const {
    const std::size_t begin = skip(offset, is_blank);
    return {begin, skip(begin, is_alpha)};
  }
  [[nodiscard]] ByteRange get_previous_word(std::size_t offset) const {
    const std::size_t end = skip_back(offset, is_blank);
    return {skip_back(end, is_alpha), end};
  }

 private:
  std::string_view bytes_;
};

}  // namespace connotation::preprocess
