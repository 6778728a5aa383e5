// Tests the patterns of triggers.hpp at every offset at once, with byte shuffles as table lookups
// on vectors that are loaded at neighbouring offsets. As in text/simd, vectors are passed by
// reference, because the templates are compiled without AVX2 until they are inlined.
#include "core/preprocess/prefilter.hpp"

#include <algorithm>
#include <cstring>

#ifdef __aarch64__
#include <arm_neon.h>
#endif

#include "core/common/interrupt.hpp"
#include "core/text/simd/ascii_block.hpp"

namespace connotation::preprocess {
namespace {

using ascii::Mask;
using BlockMasks = Candidates::BlockMasks;

constexpr std::size_t kBlockBytes = Candidates::kBlockBytes;
constexpr std::size_t kWindowBytes = kBase64WindowBytes;
constexpr std::size_t kLookaheadBytes = 8;  // read past the end of a window
constexpr std::size_t kBytesPerInterruptCheck = 32 << 10;

constexpr auto kDecoding = static_cast<std::size_t>(Pass::decoding);
constexpr auto kEmail = static_cast<std::size_t>(Pass::email);
constexpr auto kWords = static_cast<std::size_t>(Pass::words);

// look_up() sets each lane of `entries` to the entry of `table` at that lane of `nibbles`.
struct Portable : ascii::Simd128 {
  static void look_up(const NibbleTable& table, const ByteVector& nibbles, ByteVector& entries) {
#ifdef __aarch64__
    entries = ByteVector(vqtbl1q_u8(vld1q_u8(table.entries.data()), uint8x16_t(nibbles)));
#else
    for (std::size_t lane = 0; lane < sizeof nibbles; ++lane) {
      entries[lane] = static_cast<signed char>(table.entries[nibbles[lane]]);
    }
#endif
  }
};

#ifdef __x86_64__
struct Ssse3 : ascii::Simd128 {
  [[gnu::target("ssse3")]] static void look_up(const NibbleTable& table, const ByteVector& nibbles,
                                               ByteVector& entries) {
    __m128i half;
    std::memcpy(&half, table.entries.data(), sizeof half);
    entries = ByteVector(_mm_shuffle_epi8(half, __m128i(nibbles)));
  }
};

struct Avx2 : ascii::Simd256 {
  [[gnu::target("avx2")]] static void look_up(const NibbleTable& table, const ByteVector& nibbles,
                                              ByteVector& entries) {
    __m256i halves;
    std::memcpy(&halves, table.entries.data(), sizeof halves);
    entries = ByteVector(_mm256_shuffle_epi8(halves, __m256i(nibbles)));
  }
};
#endif

// Each entry is one byte in every lane. GCC would otherwise rebuild such a constant at each use,
// with three instructions, when it runs out of registers.
template <typename Simd>
class Splats {
 public:
  Splats() { asm("" : "+r"(table_)); }  // hides the contents from the optimizer

  const typename Simd::ByteVector& operator[](unsigned char byte) const {
    return *reinterpret_cast<const typename Simd::ByteVector*>(table_[byte].data());
  }

 private:
  using Entry = std::array<unsigned char, 32>;
  alignas(sizeof(Entry)) static constexpr std::array<Entry, 256> kTable = [] {
    std::array<Entry, 256> table{};
    for (std::size_t byte = 0; byte < table.size(); ++byte) {
      table[byte].fill(static_cast<unsigned char>(byte));
    }
    return table;
  }();

  const Entry* table_ = kTable.data();
};

template <typename Simd>
class VectorScanner {
 public:
  using ByteVector = typename Simd::ByteVector;

  // Sets `masks` to the candidates in the vector at `bytes`. Returns the mask of its printable
  // ASCII bytes.
  [[gnu::always_inline]] Mask scan(const char* bytes, BlockMasks& masks) const {
    ByteVector current;
    ByteVector after;
    ByteVector after2;
    load(bytes, current);
    load(bytes + 1, after);
    load(bytes + 2, after2);

    ByteVector pairs;
    ByteVector symbols;
    ByteVector keywords;
    ByteVector email_slots;
    match_sequences(kPunctuationPairs, bytes, pairs);
    Simd::look_up(kWordSymbols, current & splats_[0xf], symbols);
    match_keywords(bytes, keywords, email_slots);

    const ByteVector line_feeds = current == splats_['\n'];
    const ByteVector tripled = (current == after) & (current == after2) & (current > splats_['@']);
    const ByteVector words =
        line_feeds | tripled | (symbols == current) | (keywords & ~email_slots);
    masks[kDecoding] = to_nonzero_mask(pairs & splats_[kPunctuationPairs.pass_bits[kDecoding]]);
    masks[kEmail] = Simd::to_mask(line_feeds | (keywords & email_slots));
    masks[kWords] = to_nonzero_mask(words | (pairs & splats_[kPunctuationPairs.pass_bits[kWords]]));
    if (Simd::to_mask(current | after) != 0) {
      masks[kWords] |= find_multibyte_triggers(bytes);
    }
    return Simd::to_mask(current > splats_[' ']);
  }

  // Whether the kSignerBytes before `end` contain a comma, any byte and a capital letter.
  [[gnu::always_inline]] bool has_comma_before_capital(const char* end) const {
    ByteVector found{};
    for (std::size_t distance = kSignerBytes; distance > 0; distance -= sizeof(ByteVector)) {
      ByteVector commas;
      ByteVector letters;
      load(end - distance - 2, commas);
      load(end - distance, letters);
      found |= (commas == splats_[',']) & (letters > splats_['@']) & (splats_['['] > letters);
    }
    return Simd::to_mask(found) != 0;
  }

 private:
  [[gnu::always_inline]] static void load(const char* bytes, ByteVector& vector) {
    std::memcpy(&vector, bytes, sizeof vector);
  }

  [[gnu::always_inline]] static Mask to_nonzero_mask(const ByteVector& lanes) {
    return Simd::to_mask(lanes == 0) ^ ascii::make_low_mask(sizeof lanes);
  }

  // Sets bit i of a lane of `matches` if sequence i starts there.
  template <std::size_t kLength>
  [[gnu::always_inline]] void match_sequences(const SequenceTables<kLength>& tables,
                                              const char* bytes, ByteVector& matches) const {
    matches = ~ByteVector{};
#pragma GCC unroll 4
    for (std::size_t position = 0; position < kLength; ++position) {
      // x86 cannot shift single bytes, and the mask removes the bits that cross between them.
      using PairVector [[gnu::vector_size(sizeof(ByteVector))]] = std::uint16_t;
      ByteVector vector;
      ByteVector low;
      ByteVector high;
      load(bytes + position, vector);
      Simd::look_up(tables.low[position], vector & splats_[0xf], low);
      Simd::look_up(tables.high[position], ByteVector(PairVector(vector) >> 4) & splats_[0xf],
                    high);
      matches &= low & high;
    }
  }

  [[gnu::always_inline]] void match_keywords(const char* bytes, ByteVector& matches,
                                             ByteVector& email_slots) const {
    using Unsigned = typename Simd::UnsignedByteVector;
    ByteVector first;
    ByteVector second;
    load(bytes, first);
    load(bytes + 1, second);
    const ByteVector slots = ByteVector(Unsigned(first) + Unsigned(second)) & splats_[0xf];
    Simd::look_up(kKeywords.is_email, slots, email_slots);
    matches = ~ByteVector{};
#pragma GCC unroll 4
    for (std::size_t position = 0; position < KeywordTables::kLength; ++position) {
      ByteVector vector;
      ByteVector expected;
      load(bytes + position, vector);
      Simd::look_up(kKeywords.bytes[position], slots, expected);
      matches &= (vector | splats_[0x20]) == expected;  // setting bit 5 folds case
    }
  }

  [[gnu::always_inline]] Mask find_multibyte_triggers(const char* bytes) const {
    ByteVector sequences;
    match_sequences(kMultibyteSequences, bytes, sequences);

    // Three code points of two bytes, or three Thai ones, that end with the same byte.
    ByteVector byte0, byte1, byte2, byte3, byte5, byte8;
    load(bytes, byte0);
    load(bytes + 1, byte1);
    load(bytes + 2, byte2);
    load(bytes + 3, byte3);
    load(bytes + 5, byte5);
    load(bytes + 8, byte8);
    const ByteVector tripled =
        ((splats_[0xc0] > byte1) & (byte0 == byte2) & (byte1 == byte3) & (byte1 == byte5)) |
        ((byte0 == splats_[0xe0]) & (byte2 == byte5) & (byte2 == byte8));
    return to_nonzero_mask(sequences | tripled);
  }

  Splats<Simd> splats_;
};

// The last bytes of a text between spaces, for the loads that would cross its bounds.
class PaddedTail {
 public:
  [[gnu::always_inline]] explicit PaddedTail(std::string_view text) {
    bytes_.fill(' ');
    char* const tail_end = bytes_.data() + kTailBytes;
    const char* const text_end = text.data() + text.size();
    // Copies of a constant size compile to single instructions.
    if (text.size() >= kWindowBytes) {
      const std::size_t size = std::min(text.size(), kTailBytes);
      std::memcpy(tail_end - size, text_end - size, kWindowBytes);
      std::memcpy(tail_end - kWindowBytes, text_end - kWindowBytes, kWindowBytes);
    } else {
      std::copy_backward(text.data(), text_end, tail_end);
    }
  }

  // Corresponds to the end of the text.
  [[nodiscard]] const char* end() const { return bytes_.data() + kTailBytes; }

 private:
  static constexpr std::size_t kTailBytes = 2 * kWindowBytes;

  alignas(kWindowBytes) std::array<char, 2 * kTailBytes> bytes_;
};

// Adds the candidates in the window at `bytes`, which is at `offset` in its block, to `masks`.
template <typename Simd>
[[gnu::always_inline]] inline void scan_window(const VectorScanner<Simd>& scanner,
                                               const char* bytes, std::size_t offset,
                                               BlockMasks& masks) {
  Mask printable = ~Mask{0};
  for (std::size_t i = 0; i < kWindowBytes; i += ascii::kVectorBytes<Simd>) {
    BlockMasks vector_masks;
    printable &= scanner.scan(bytes + i, vector_masks);
#pragma GCC unroll 3
    for (std::size_t pass = 0; pass < kPassCount; ++pass) {
      masks[pass] |= vector_masks[pass] << (offset + i);
    }
  }
  masks[kEmail] |= Mask{printable == ascii::make_low_mask(ascii::kVectorBytes<Simd>)} << offset;
}

// Fills `blocks`, and returns the value of Candidates::summary_.
template <typename Simd>
[[gnu::always_inline]] inline unsigned scan_text(std::string_view text, BlockMasks* blocks) {
  const VectorScanner<Simd> scanner;
  const PaddedTail tail(text);
  const auto get_window = [&](std::size_t offset) {
    const std::size_t remaining = text.size() - offset;
    return remaining >= kWindowBytes + kLookaheadBytes ? text.data() + offset
                                                       : tail.end() - remaining;
  };
  BlockMasks all_blocks{};
  for (std::size_t offset = 0; offset < text.size(); offset += kBlockBytes, ++blocks) {
    BlockMasks masks{};
    scan_window(scanner, get_window(offset), 0, masks);
    if (offset + kWindowBytes < text.size()) {
      scan_window(scanner, get_window(offset + kWindowBytes), kWindowBytes, masks);
    }
#pragma GCC unroll 3
    for (std::size_t pass = 0; pass < kPassCount; ++pass) {
      (*blocks)[pass] = masks[pass];
      all_blocks[pass] |= masks[pass];
    }
    if ((offset + kBlockBytes) % kBytesPerInterruptCheck == 0) [[unlikely]] {
      check_interrupt();
    }
  }
  unsigned summary = scanner.has_comma_before_capital(tail.end()) ? Candidates::kNameBit : 0;
#pragma GCC unroll 3
  for (std::size_t pass = 0; pass < kPassCount; ++pass) {
    summary |= unsigned{all_blocks[pass] != 0} << pass;
  }
  return summary;
}

[[gnu::noinline]] unsigned scan_portable(std::string_view text, BlockMasks* blocks) {
  return scan_text<Portable>(text, blocks);
}

#ifdef __x86_64__
[[gnu::target("ssse3")]] unsigned scan_ssse3(std::string_view text, BlockMasks* blocks) {
  return scan_text<Ssse3>(text, blocks);
}

[[gnu::target("avx2")]] unsigned scan_avx2(std::string_view text, BlockMasks* blocks) {
  return scan_text<Avx2>(text, blocks);
}
#endif

}  // namespace

unsigned Candidates::fill_blocks(std::string_view text, BlockMasks* blocks,
                                 [[maybe_unused]] InstructionSet max_instruction_set) {
#ifdef __x86_64__
  if (max_instruction_set >= InstructionSet::avx2 && __builtin_cpu_supports("avx2")) {
    return scan_avx2(text, blocks);
  }
  if (max_instruction_set >= InstructionSet::ssse3 && __builtin_cpu_supports("ssse3")) {
    return scan_ssse3(text, blocks);
  }
#endif
  return scan_portable(text, blocks);
}

}  // namespace connotation::preprocess
