#include "core/format/codec.hpp"

#include <unicode/utf8.h>

#include <bit>
#include <cmath>

#include "core/common/error.hpp"
#include "core/common/hash.hpp"
#include "core/common/message_format.hpp"

namespace connotation {

void check_format_version(std::int64_t version) {
  if (version < kBaseFormatVersion || version > kLatestFormatVersion) {
    throw Error(ErrorCode::unsupported, "unknown model format version " + std::to_string(version),
                "Install the release of connotation that wrote this data, or a later one.",
                "This release reads versions up to " + std::to_string(kLatestFormatVersion) + ".");
  }
}

void throw_corrupt_data(const std::string& detail, SourceLocation location) {
  throw Error(ErrorCode::corrupt_data, "stored model is corrupt",
              "Restore it from a backup or an export, or reset it and train it again.", detail,
              location);
}

void check_utf8(std::string_view bytes) {
  for (std::size_t i = 0; i < bytes.size();) {
    UChar32 code_point = 0;
    U8_NEXT(bytes, i, bytes.size(), code_point);
    if (code_point <= 0) {
      throw_corrupt_data("A name or token contains NUL or invalid UTF-8.");
    }
  }
}

void write_double(std::string& out, double value) {
  write_fixed(out, std::bit_cast<std::uint64_t>(value));
}

void append_checksum(std::string& out) { write_fixed(out, hash_bytes(out)); }

std::string_view verify_checksum(std::string_view bytes) {
  ByteReader reader(bytes);
  const std::string_view payload = reader.read_bytes(bytes.size() - kChecksumBytes);
  const auto stored_checksum = reader.read_fixed<std::uint64_t>();
  const std::uint64_t computed_checksum = hash_bytes(payload);
  if (stored_checksum != computed_checksum) {
    throw_corrupt_data("Stored checksum is " + format_hex(stored_checksum) +
                       ", but computed checksum is " + format_hex(computed_checksum) + ".");
  }
  return payload;
}

void ByteReader::throw_truncated(std::size_t available_bytes) {
  throw_corrupt_data("A field is longer than the " + std::to_string(available_bytes) +
                     " bytes that remain.");
}

std::string_view ByteReader::read_utf8() {
  const std::string_view text = read_string();
  check_utf8(text);
  return text;
}

double ByteReader::read_finite_double() {
  const auto value = std::bit_cast<double>(read_fixed<std::uint64_t>());
  if (!std::isfinite(value)) {
    throw_corrupt_data("A stored number is " + format_double(value) + ", but must be finite.");
  }
  return value;
}

std::size_t ByteReader::read_count(std::size_t max_count) {
  const std::uint64_t value = read_varint();
  if (value > max_count) {
    throw_corrupt_data("A list has " + std::to_string(value) + " elements, but the maximum is " +
                       std::to_string(max_count) + ".");
  }
  return value;
}

}  // namespace connotation
