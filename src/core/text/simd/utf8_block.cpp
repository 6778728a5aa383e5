#include "core/text/simd/utf8_block.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

#include "core/common/assert.hpp"
#include "core/common/utf.hpp"
#include "core/text/char_properties.hpp"
#include "core/text/simd/fast_path_table.hpp"
#include "core/text/token.hpp"

namespace connotation {
namespace {

using ascii::find_first_set;
using ascii::make_low_mask;
using ascii::Mask;

// Folds the two-byte fast-path letters that start in `range` in place, and returns the mask of
// their bytes. These are the common case in many languages.
Mask fold_two_byte_letters(char* block, Mask range) {
  using Simd = ascii::Simd128;
  Mask leads = 0;
  Mask trails = 0;
  for (std::size_t position = 0; position < ascii::kBlockBytes;
       position += ascii::kVectorBytes<Simd>) {
    Simd::ByteVector bytes;
    Simd::ByteVector found;
    std::memcpy(&bytes, block + position, sizeof bytes);
    ascii::find_range<Simd>(bytes, 0xc2, 0xdf, found);
    leads |= Simd::to_mask(found) << position;
    ascii::find_range<Simd>(bytes, 0x80, 0xbf, found);
    trails |= Simd::to_mask(found) << position;
  }
  leads &= range & (trails >> 1);
  for (Mask remaining = leads; remaining != 0; remaining &= remaining - 1) {
    char* const bytes = block + find_first_set(remaining);
    const FastPathInfo info = get_fast_path_info((bytes[0] & 0x1f) << 6 | (bytes[1] & 0x3f));
    if (info.category == FastPathInfo::letter) [[likely]] {
      std::memcpy(bytes, info.folded.data(), 2);
    } else {
      leads ^= remaining & (0 - remaining);
    }
  }
  return leads | leads << 1;
}

// Replaces the first `prefix_size` bytes of `rest` with `text`, shifts the remainder left and pads
// the end with spaces.
void replace_prefix(std::span<char> rest, std::size_t prefix_size, std::string_view text) {
  CONNOTATION_ASSERT(text.size() <= prefix_size && prefix_size <= rest.size());
  const auto after = std::copy(text.begin(), text.end(), rest.begin());
  const auto removed_bytes = static_cast<std::ptrdiff_t>(prefix_size - text.size());
  std::fill(std::shift_left(after, rest.end(), removed_bytes), rest.end(), ' ');
}

}  // namespace

[[gnu::noinline]] ascii::TokenBoundaryMasks find_utf8_token_boundaries(
    char* block, ascii::ByteClassMasks classes, Mask range, Mask& non_ascii) {
  const Mask spaces = classes.spaces;
  Mask letters = fold_two_byte_letters(block, range);
  Mask standalone = 0;
  Mask starts = 0;
  Mask ends = 0;
  for (Mask remaining = classes.non_ascii & range & ~letters; remaining != 0;) {
    const std::size_t position = find_first_set(remaining);

    const std::span<char> rest(block + position, find_first_set(spaces >> position));
    std::size_t size = 0;
    const UChar32 code_point = decode_next({rest.data(), rest.size()}, size);
    const Mask bytes = make_low_mask(size) << position;
    const FastPathInfo info = get_fast_path_info(code_point);
    if (info.category == FastPathInfo::letter) {
      std::memcpy(rest.data(), info.folded.data(), info.folded.size());
      letters |= bytes;
      remaining &= ~bytes;
    } else if (info.category == FastPathInfo::ascii) {
      replace_prefix(rest, size, {info.folded.data(), info.size});
      classes = ascii::classify_bytes<ascii::Simd128>(block);
      // The rest of the chunk has moved left.
      const Mask moved = make_low_mask(rest.size()) << position;
      letters = (letters & ~moved) | ((letters & moved) >> (size - info.size));
      remaining = (remaining & ~moved) | (classes.non_ascii & moved & ~letters);
    } else if (info.category == FastPathInfo::standalone) {
      const bool repeats =
          position >= size && std::memcmp(block + position - size, block + position, size) == 0;
      if (!repeats || get_char_properties(code_point).type == TokenType::emoji) {
        starts |= Mask{1} << position;
        ends |= Mask{1} << (position + size);
      }
      standalone |= bytes;
      remaining &= ~bytes;
    } else {
      remaining &= ~make_low_mask(position + rest.size());  // the whole chunk goes to ICU
    }
  }
  non_ascii = classes.non_ascii & ~(letters | standalone);
  classes.letters |= letters;
  classes.spaces |= standalone;
  const ascii::TokenBoundaryMasks boundaries = ascii::find_token_boundaries(classes);
  return {boundaries.starts | starts, boundaries.ends | ends, boundaries.needs_recheck | starts};
}

}  // namespace connotation
