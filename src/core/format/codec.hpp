// Serialization primitives for all stored formats: little-endian integers, LEB128 varints,
// length-prefixed strings and XXH3 checksums. ByteReader checks every bound, because stored and
// imported bytes are untrusted.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/common/error.hpp"

namespace connotation {

// One version number covers pages, segment headers, exports, tokenization and feature keys.
// An export is written in the oldest version that can represent it.
inline constexpr int kBaseFormatVersion = 1;
// Adds preprocessing, multi-label models, label thresholds, named sentiment labels and new fits.
inline constexpr int kPreprocessFormatVersion = 2;
inline constexpr int kLatestFormatVersion = kPreprocessFormatVersion;

// Throws unless this release can read format `version`.
void check_format_version(std::int64_t version);

[[noreturn]] void throw_corrupt_data(const std::string& detail, SourceLocation location = {});

// Throws unless `bytes` is valid UTF-8 without NUL.
void check_utf8(std::string_view bytes);

// Appends to a buffer that is known to be large enough, which is several times faster than
// appending to a std::string. The `Output` of the functions below is either of the two.
class ByteCursor {
 public:
  explicit ByteCursor(char* begin) : begin_(begin), end_(begin) {}

  void operator+=(char byte) { *end_++ = byte; }
  void append(const char* bytes, std::size_t size) { end_ = std::copy_n(bytes, size, end_); }
  void clear() { end_ = begin_; }

  [[nodiscard]] std::string_view bytes() const { return {begin_, end_}; }

 private:
  char* begin_;
  char* end_;
};

template <typename Unsigned, typename Output>
void write_fixed(Output& out, Unsigned value) {
  std::array<char, sizeof value> bytes{};
  for (std::size_t i = 0; i < sizeof value; ++i) {
    bytes[i] = static_cast<char>(value >> (8 * i));
  }
  out.append(bytes.data(), bytes.size());
}

template <typename Unsigned>
Unsigned load_fixed(const char* bytes) {
  Unsigned value = 0;
  for (std::size_t i = 0; i < sizeof value; ++i) {
    value |= static_cast<Unsigned>(Unsigned{static_cast<unsigned char>(bytes[i])} << (8 * i));
  }
  return value;
}

inline constexpr std::size_t kMaxVarintBytes = 10;

// LEB128.
template <typename Output>
inline void write_varint(Output& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) {
    out += static_cast<char>(value | 0x80);
  }
  out += static_cast<char>(value);
}

// Zigzag, then LEB128.
template <typename Output>
inline void write_signed_varint(Output& out, std::int64_t value) {
  write_varint(out, (static_cast<std::uint64_t>(value) << 1) ^ (value < 0 ? ~0ULL : 0));
}

template <typename Output>
void write_string(Output& out, std::string_view text) {
  write_varint(out, text.size());
  out.append(text.data(), text.size());
}

void write_double(std::string& out, double value);

inline constexpr std::size_t kChecksumBytes = sizeof(std::uint64_t);

// Appends the checksum of the current contents of `out`.
void append_checksum(std::string& out);

// Returns `bytes` without the trailing checksum. Throws ErrorCode::corrupt_data on a mismatch.
std::string_view verify_checksum(std::string_view bytes);

inline std::int64_t decode_zigzag(std::uint64_t value) {
  return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
}

// A cursor over serialized bytes. Every read throws ErrorCode::corrupt_data on malformed input.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  [[gnu::always_inline]] std::string_view read_bytes(std::size_t size) {
    if (size > rest_.size()) [[unlikely]] {
      throw_truncated(rest_.size());
    }
    const std::string_view bytes{rest_.data(), size};
    rest_.remove_prefix(size);
    return bytes;
  }

  template <typename Unsigned>
  Unsigned read_fixed() {
    return load_fixed<Unsigned>(read_bytes(sizeof(Unsigned)).data());
  }

  std::uint64_t read_varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = read_fixed<std::uint8_t>();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) [[likely]] {
        return value;
      }
    }
    throw_corrupt_data("A varint is longer than 10 bytes.");
  }

  std::int64_t read_signed_varint() { return decode_zigzag(read_varint()); }

  std::string_view read_string() { return read_bytes(read_varint()); }

  // Reads a string and validates it with check_utf8().
  std::string_view read_utf8();

  // Rejects NaN and infinities.
  double read_finite_double();

  // Reads the length of a list, which must not exceed `max_count`.
  std::size_t read_count(std::size_t max_count);

 private:
  [[noreturn]] static void throw_truncated(std::size_t available_bytes);

  std::string_view rest_;
};

}  // namespace connotation
