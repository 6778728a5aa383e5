#include "core/preprocess/emoji.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "core/common/ranges.hpp"
#include "core/preprocess/name_tables.hpp"

namespace connotation::preprocess {
namespace {

constexpr std::size_t kMaxShortcodeBytes = 64;
// A shorter name must not adjoin a word, which leaves "key:id:7" and "10:100:1".
constexpr std::size_t kMinUnambiguousBytes = 4;

constexpr UChar32 kZeroWidthJoiner = 0x200d;
constexpr UChar32 kEmojiPresentationSelector = 0xfe0f;

bool is_shortcode_byte(char byte) { return is_alnum(byte) || is_one_of(byte, "_+-"); }
bool is_skin_tone(UChar32 code_point) { return code_point >= 0x1f3fb && code_point <= 0x1f3ff; }

}  // namespace

void replace_shortcode(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  const ByteRange name{offset + 1,
                       text.skip(offset + 1, is_shortcode_byte, offset + kMaxShortcodeBytes)};
  const ByteRange shortcode{offset, name.end + 1};
  const bool adjoins_word = is_alnum(text[offset - 1]) || is_alnum(text[shortcode.end]);
  const bool is_scope = text[offset - 1] == ':' && text[shortcode.end] == ':' &&
                        offset > rewriter.cursor();  // std::thread::id
  if (text[name.end] != ':' || is_scope || (adjoins_word && name.size() < kMinUnambiguousBytes)) {
    return;
  }
  if (text.matches(name.begin, "skin-tone-")) {
    rewriter.remove(shortcode);
    return;
  }
  std::array<char, kMaxShortcodeBytes> lowercase{};
  ranges::transform(text[name], lowercase.begin(), to_lower);
  if (const std::string_view code_points = find_shortcode({lowercase.data(), name.size()});
      !code_points.empty()) {
    replace_with_code_points(rewriter, shortcode, code_points);
  }
}

bool remove_emoji_modifier(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  std::size_t end = offset;
  const UChar32 code_point = decode_next(text.bytes(), end);
  if (code_point == kZeroWidthJoiner) {
    end = text.skip_code_points(end, [](UChar32 next) {
      return next == u'♀' || next == u'♂' || next == kEmojiPresentationSelector;
    });
  } else if (!is_skin_tone(code_point)) {
    return false;
  }
  rewriter.remove({offset, end});
  return true;
}

}  // namespace connotation::preprocess
