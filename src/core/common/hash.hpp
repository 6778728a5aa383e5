// The hash functions behind feature keys. Stored pages are sorted by key, so these functions are
// part of the storage format and must not change.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace connotation {

// The number of bytes that hash_padded() reads from the start of a token, even a shorter one.
inline constexpr std::size_t kHashBlockBytes = 16;

inline std::uint64_t hash_bytes(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

// XXH3's mixing step alone: the XOR of the two halves of a 128-bit product. It is computed for
// every feature and costs half as much as full XXH3. The constants are digits of pi; their bytes
// are not valid UTF-8, so no token makes a factor zero.
inline std::uint64_t hash_pair(std::uint64_t first, std::uint64_t second) {
  return XXH3_mul128_fold64(first ^ 0xa4093822299f31d0, second ^ 0xc0ac29b7c97c50dd);
}

// Hashes `size` bytes at `token`, where at least kHashBlockBytes bytes must be readable. A short
// token is masked to one zero-padded block, which avoids branching on `size`. Tokens contain no
// NUL, so the padding is unambiguous.
inline std::uint64_t hash_padded(const char* token, std::size_t size) {
  if (size > kHashBlockBytes) [[unlikely]] {
    return hash_bytes({token, size});
  }
  static constexpr std::string_view kMasks{
      "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"
      "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0",
      2 * kHashBlockBytes};
  const char* mask = kMasks.data() + kHashBlockBytes - size;
  return hash_pair(XXH_readLE64(token) & XXH_readLE64(mask),
                   XXH_readLE64(token + 8) & XXH_readLE64(mask + 8));
}

// Same result as hash_padded(), but does not read past the end of `token`.
inline std::uint64_t hash_token(std::string_view token) {
  if (token.size() > kHashBlockBytes) {
    return hash_bytes(token);
  }
  std::array<char, kHashBlockBytes> block{};
  token.copy(block.data(), token.size());
  return hash_padded(block.data(), token.size());
}

}  // namespace connotation
