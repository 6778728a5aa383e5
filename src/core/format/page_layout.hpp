// The two byte layouts of a page. Integers are little-endian.
//
// The standard layout:
//
//   records    per entry: type (1 byte), text (LEB128 length and bytes), sparse row
//   tags       per entry: the low byte of its key
//   offsets    per record: its offset in the page (2 bytes)
//   trailer    entry count (2 bytes), first key and last key of the page's range (8 bytes each)
//   checksum   XXH3 of all preceding bytes (8 bytes)
//
// Keys are not stored. A lookup scans the tags and recomputes the key of each candidate entry from
// its type and text. The exception is a redacted entry, which has kRedactedFlag in its type, and
// its key (8 bytes) instead of its text.
//
// The counts of a few texts have few distinct rows, so the dictionary layout stores each once. An
// entry refers to a record, and replaces the record's text with its own unless that is empty:
//
//   records
//   texts      per entry: its text, or nothing if that is redacted or longer than 255 bytes
//   lengths    per entry: the length of the above (1 byte)
//   indexes    per entry: the index of its record (1 byte)
//   tags, offsets
//   size       the record count, and the total size of the records (2 bytes and 4 bytes)
//   trailer    with kDictionaryFlag in the entry count
//   checksum
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/features/feature.hpp"

namespace connotation {

enum class PageLayout : std::uint8_t {
  standard,
  dictionary,  // smaller for the counts of a few texts, but slower; never in an export
};

// Four pages and their tuple headers fill one 8 kB heap block, and none is TOASTed. A page is
// larger only if it holds a single oversized entry, or if redaction has replaced short texts by
// keys.
inline constexpr std::size_t kPageBytes = 1976;

inline constexpr std::size_t kPageTrailerBytes = sizeof(std::uint16_t) + 2 * sizeof(std::uint64_t);
inline constexpr std::size_t kDictionarySizeBytes = sizeof(std::uint16_t) + sizeof(std::uint32_t);

// Redaction can give every entry a record of its own, whose index must fit in a byte.
inline constexpr std::size_t kMaxDictionaryEntries = 256;

inline constexpr std::uint16_t kDictionaryFlag = 0x8000;
inline constexpr std::uint8_t kRedactedFlag = 0x80;
static_assert(kFeatureTypeCount <= kRedactedFlag);

inline char get_page_tag(std::uint64_t key) { return static_cast<char>(key); }

}  // namespace connotation
