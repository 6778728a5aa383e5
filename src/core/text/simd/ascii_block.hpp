// SIMD case folding and UAX #29 word breaking for a 64-byte block of ASCII. As in simdjson, vector
// comparisons produce one 64-bit mask per byte class, and the boundary rules are then evaluated for
// the whole block with shifts and bitwise operations.
//
// The compiler's vector extensions map to SSE2 on x86-64 and NEON on ARM64, which are always
// available. Most x86-64 CPUs also have 256-bit AVX2 vectors. Those must be passed by reference,
// because the shared templates are compiled without AVX2 until they are inlined.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "core/text/normalize.hpp"

namespace connotation::ascii {

inline constexpr std::size_t kBlockBytes = 64;
inline constexpr signed char kDelete = 0x7f;

// Bit i describes byte i of a block.
using Mask = std::uint64_t;

// Returns the index of the lowest set bit. `mask` must not be 0.
inline std::size_t find_first_set(Mask mask) {
  return static_cast<unsigned>(__builtin_ctzll(mask));
}

// Returns the index of the highest set bit plus one, or 0 if `mask` is 0.
inline std::size_t find_end_of_set_bits(Mask mask) {
  return static_cast<std::size_t>(std::bit_width(mask));
}

// Returns a mask of bits [0, bit). `bit` must be less than 64.
inline Mask make_low_mask(std::size_t bit) { return (Mask{1} << bit) - 1; }

// A vector comparison yields -1 in each lane where it is true. Non-ASCII bytes are negative.
struct Simd128 {
  using ByteVector = signed char __attribute__((vector_size(16)));
  using UnsignedByteVector = unsigned char __attribute__((vector_size(16)));

  // Returns the sign bit of each lane.
  static Mask to_mask(const ByteVector& lanes) {
#ifdef __x86_64__
    return static_cast<unsigned>(_mm_movemask_epi8(__m128i(lanes)));
#else
    constexpr ByteVector kBits{1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
    constexpr std::uint64_t kSumOfBytes = 0x0101010101010101;
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2> >((lanes < 0) & kBits);
    return (halves[0] * kSumOfBytes >> 56) | (halves[1] * kSumOfBytes >> 56 << 8);
#endif
  }
};

#ifdef __x86_64__
struct Simd256 {
  using ByteVector = signed char __attribute__((vector_size(32)));
  using UnsignedByteVector = unsigned char __attribute__((vector_size(32)));

  [[gnu::target("avx2")]] static Mask to_mask(const ByteVector& lanes) {
    return static_cast<unsigned>(_mm256_movemask_epi8(__m256i(lanes)));
  }
};
#endif

template <typename Simd>
inline constexpr std::size_t kVectorBytes = sizeof(typename Simd::ByteVector);

// Sets `found` to -1 in each lane whose byte is in [first, last]. Shifting the range to start at
// -128 lets one signed comparison test both bounds.
template <typename Simd, typename ByteVector = typename Simd::ByteVector>
[[gnu::always_inline]] inline void find_range(const ByteVector& bytes, unsigned char first,
                                              unsigned char last, ByteVector& found) {
  const auto shifted =
      typename Simd::UnsignedByteVector(bytes) + static_cast<unsigned char>(0x80 - first);
  found = ByteVector(shifted) < static_cast<signed char>(last - first - 127);
}

// Case-folds one vector of `text` into `out` and replaces separators with spaces. Bytes that need
// ICU are negative in the output.
template <typename Simd, typename ByteVector = typename Simd::ByteVector>
[[gnu::always_inline]] inline void fold_vector(const char* text, CaseMapping case_mapping,
                                               char* out) {
  ByteVector bytes;
  ByteVector uppercase;
  std::memcpy(&bytes, text, sizeof bytes);
  find_range<Simd>(bytes, 'A', 'Z', uppercase);
  const auto unsigned_bytes = typename Simd::UnsignedByteVector(bytes);
  auto folded = ByteVector(unsigned_bytes > ' ' ? unsigned_bytes : ' ');
  folded |= uppercase & ('a' - 'A');
  folded ^= (bytes == '`') & ('`' ^ '\'');
  folded |= bytes == kDelete;
  if (case_mapping == CaseMapping::turkic) {
    folded |= bytes == 'I';
  }
  std::memcpy(out, &folded, sizeof folded);
}

// The bytes of a block, by class.
struct ByteClassMasks {
  Mask spaces = 0;
  Mask non_ascii = 0;
  Mask letters = 0;
  Mask digits = 0;
  Mask underscores = 0;
  Mask mid_word = 0;         // . and ' may occur inside a word or a number
  Mask mid_number = 0;       // , and ; may occur inside a number
  Mask emoticon_starts = 0;  // : ; < =
  Mask repeats = 0;          // equal to the previous byte
};

// Reads kBlockBytes folded bytes and the byte before them.
template <typename Simd, typename ByteVector = typename Simd::ByteVector>
[[gnu::always_inline]] inline ByteClassMasks classify_bytes(const char* folded) {
  ByteClassMasks classes;
#pragma GCC unroll 4
  for (std::size_t position = 0; position < kBlockBytes; position += sizeof(ByteVector)) {
    ByteVector bytes;
    ByteVector previous_bytes;
    ByteVector letters;
    ByteVector digits;
    ByteVector emoticon_starts;
    std::memcpy(&bytes, folded + position, sizeof bytes);
    std::memcpy(&previous_bytes, folded + position - 1, sizeof previous_bytes);
    find_range<Simd>(bytes, 'a', 'z', letters);
    find_range<Simd>(bytes, '0', '9', digits);
    find_range<Simd>(bytes, ':', '=', emoticon_starts);
    classes.spaces |= Simd::to_mask(bytes == ' ') << position;
    classes.non_ascii |= Simd::to_mask(bytes) << position;
    classes.letters |= Simd::to_mask(letters) << position;
    classes.digits |= Simd::to_mask(digits) << position;
    classes.underscores |= Simd::to_mask(bytes == '_') << position;
    classes.mid_word |= Simd::to_mask((bytes == '.') | (bytes == '\'')) << position;
    classes.mid_number |= Simd::to_mask((bytes == ',') | (bytes == ';')) << position;
    classes.emoticon_starts |= Simd::to_mask(emoticon_starts) << position;
    classes.repeats |= Simd::to_mask(bytes == previous_bytes) << position;
  }
  return classes;
}

// Valid for each chunk that has no bit in ByteClassMasks::non_ascii.
struct TokenBoundaryMasks {
  Mask starts;         // the first byte of each token
  Mask ends;           // the byte after each token
  Mask needs_recheck;  // may start an emoticon, a run of underscores or a non-ASCII symbol
};

// UAX #29, rules WB5 to WB13b.
inline TokenBoundaryMasks find_token_boundaries(const ByteClassMasks& classes) {
  const auto between = [](Mask mask) { return (mask << 1) & (mask >> 1); };
  const Mask words = classes.letters | classes.digits | classes.underscores |
                     (classes.mid_word & between(classes.letters)) |
                     ((classes.mid_word | classes.mid_number) & between(classes.digits));
  const Mask punctuation = ~(words | classes.spaces | classes.repeats);
  const Mask starts = (words & ~(words << 1)) | punctuation;
  return {starts, ((words << 1) & ~words) | (punctuation << 1),
          (classes.emoticon_starts & ~(classes.spaces >> 1)) | (classes.underscores & starts)};
}

}  // namespace connotation::ascii
