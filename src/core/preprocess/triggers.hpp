// The byte patterns at which a preprocessing rule may apply, compiled into 16-entry tables that a
// SIMD byte shuffle can index. The first byte of a match is a "candidate". A false positive only
// costs time, because each rule checks its own conditions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string_view>

namespace connotation::preprocess {

// The passes over a text, in order. preprocess.cpp describes them.
enum class Pass : std::uint8_t { decoding, email, words };

inline constexpr std::size_t kPassCount = 3;

// The 16 entries are stored twice, because AVX2 shuffles each half of a vector separately.
struct NibbleTable {
  alignas(32) std::array<std::uint8_t, 32> entries{};

  constexpr void set_bits(int nibble, int bits) {
    entries[nibble] |= bits;
    entries[nibble + 16] |= bits;
  }
};

// A set of bytes, given as every combination of one of the `high` and one of the `low` nibbles.
struct ByteClass {
  std::string_view high = "0123456789abcdef";
  std::string_view low = "0123456789abcdef";
};

// Up to eight sequences of kLength byte classes, as in Hyperscan's Teddy matcher. Bit i of an entry
// is set if sequence i accepts that nibble at that position.
template <std::size_t kLength>
struct SequenceTables {
  struct Sequence {
    Pass pass;
    std::array<ByteClass, kLength> classes;
  };

  std::array<NibbleTable, kLength> high{};
  std::array<NibbleTable, kLength> low{};
  std::array<std::uint8_t, kPassCount> pass_bits{};

  consteval SequenceTables(std::initializer_list<Sequence> sequences) {
    const auto parse_nibble = [](char digit) { return digit - (digit <= '9' ? '0' : 'a' - 10); };
    std::uint8_t bit = 1;
    for (const auto& [pass, classes] : sequences) {
      if (bit == 0) {
        throw std::logic_error("more than 8 sequences");
      }
      pass_bits[static_cast<std::size_t>(pass)] |= bit;
      for (std::size_t position = 0; position < kLength; ++position) {
        for (const char digit : classes[position].high) {
          high[position].set_bits(parse_nibble(digit), bit);
        }
        for (const char digit : classes[position].low) {
          low[position].set_bits(parse_nibble(digit), bit);
        }
      }
      bit <<= 1;
    }
  }
};

inline constexpr ByteClass kAnyByte{};

inline constexpr SequenceTables<2> kPunctuationPairs{
    {Pass::decoding, {{{"35", "c"}, {"234567"}}}},     // <b  \n
    {Pass::decoding, {{{"2", "6"}, {"24567"}}}},       // &a  &#
    {Pass::decoding, {{{"25", "7d"}, {"2", "78"}}}},   // ''  ](
    {Pass::decoding, {{{"3", "d"}, {"034"}}}},         // =20  =C3  = and a line break
    {Pass::words, {{{"2", "f"}, {"23", "0145"}}}},     // /10  /5
    {Pass::words, {{{"23", "ae"}, {"4567cd"}}}},       // .a  :a
    {Pass::words, {{{"3", "a"}, {"23", "1bdf"}}}},     // :+1  :-1  :100  :/
    {Pass::words, {{{"2", "7"}, {"4567", "1589f"}}}},  // l'a
};

// Tested only near a byte that is not ASCII.
inline constexpr SequenceTables<4> kMultibyteSequences{
    {Pass::words, {{{"d", "9"}, {"89", "bcdef"}, kAnyByte, kAnyByte}}},  // Arabic diacritics
    {Pass::words, {{{"d", "9"}, {"9"}, kAnyByte, kAnyByte}}},
    {Pass::words, {{{"d", "9"}, {"8b", "0"}, kAnyByte, kAnyByte}}},  // tatweel, superscript alef
    {Pass::words, {{{"f", "0"}, {"9", "f"}, {"8", "f"}, {"b", "bcdef"}}}},  // skin tones
    {Pass::words, {{{"e", "2"}, {"9a", "8d"}, {"89", "056"}, kAnyByte}}},   // stars
    {Pass::words, {{{"e", "2"}, {"8", "0"}, {"8", "d"}, kAnyByte}}},        // zero-width joiner
    {Pass::words, {{{"e", "2"}, {"8", "0"}, {"9", "9"}, {"4567c", "13589f"}}}},  // l’a  l’é
    {Pass::words, {{{"2", "7"}, {"c", "35"}, kAnyByte, kAnyByte}}},              // l'é
};

// These bytes, indexed by their low nibble, are candidates for Pass::words. prefilter.cpp adds line
// feeds, tripled letters and runs that may be base64.
inline constexpr NibbleTable kWordSymbols = [] {
  NibbleTable table{};
  for (const char symbol : std::string_view("@#*_")) {
    table.set_bits(symbol & 0xf, symbol);
  }
  return table;
}();

// A perfect hash table of strings of four bytes, which match regardless of case. The slot is the
// low nibble of the sum of the first two bytes.
struct KeywordTables {
  struct Keyword {
    Pass pass;
    std::string_view bytes;
  };

  static constexpr std::size_t kLength = 4;

  std::array<NibbleTable, kLength> bytes{};
  NibbleTable is_email{};  // 0xff for Pass::email and 0 for Pass::words

  consteval KeywordTables(std::initializer_list<Keyword> keywords) {
    for (const auto& [pass, keyword] : keywords) {
      const int slot = (keyword[0] + keyword[1]) & 0xf;
      if (bytes[0].entries[slot] != 0) {
        throw std::logic_error("two keywords have the same slot");
      }
      is_email.set_bits(slot, pass == Pass::email ? 0xff : 0);
      for (std::size_t position = 0; position < kLength; ++position) {
        bytes[position].set_bits(slot, keyword[position]);
      }
    }
  }
};

inline constexpr KeywordTables kKeywords{
    {Pass::words, "star"},  // 2 stars
    {Pass::words, "ut o"},  // 4 out of 5
    {Pass::words, "n t "},  // won t
    {Pass::email, "nfid"},  // confidential
    {Pass::email, "cipi"},  // recipient
    {Pass::email, "nten"},  // intended
    {Pass::email, "liab"},  // liability
    {Pass::email, "viru"},  // virus
    {Pass::email, "ote:"},  // wrote:
    {Pass::email, "rom:"},  // From:
    {Pass::email, "----"},  // -----Original Message-----
    {Pass::email, "gard"},  // Regards
    {Pass::email, "chee"},  // Cheers
    {Pass::email, "m my"},  // Sent from my phone
};

}  // namespace connotation::preprocess
