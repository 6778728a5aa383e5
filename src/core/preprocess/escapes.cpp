#include "core/preprocess/escapes.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "core/preprocess/name_tables.hpp"
#include "core/preprocess/word_set.hpp"

namespace connotation::preprocess {
namespace {

constexpr std::size_t kMaxEntityBytes = 32;
constexpr std::size_t kMaxEscapingDepth = 3;
constexpr std::size_t kUnicodeEscapeBytes = 6;
constexpr std::size_t kQuotedByteSize = 3;

// Most entities in real text are one of these. They are also recognized without a semicolon.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kCommonEntities{
    {{"amp", "&"}, {"nbsp", " "}, {"quot", "\""}, {"lt", "<"}, {"gt", ">"}}};

// HTML reads the references from 128 to 159 as Windows-1252.
constexpr std::u16string_view kWindows1252 = u"€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ";
static_assert(kWindows1252.size() == 32);

constexpr WordSet kNegatedAuxiliaries(
    "ain aren can couldn didn doesn don hadn hasn haven isn mustn needn shouldn wasn weren won "
    "wouldn");

std::optional<std::uint32_t> parse_number(std::string_view digits, int base) {
  std::uint32_t value = 0;
  const char* const end = digits.data() + digits.size();
  const auto [next, error] = std::from_chars(digits.data(), end, value, base);
  return error == std::errc() && next == end ? std::optional(value) : std::nullopt;
}

// Returns a code point that PostgreSQL's text type can hold.
UChar32 to_valid_code_point(std::uint32_t value) {
  if (value == 0 || value == 0xa0) {
    return ' ';
  }
  if (value - 0x80 < kWindows1252.size()) {
    return kWindows1252[value - 0x80];
  }
  return value > 0x10ffff || U_IS_SURROGATE(value) ? 0xfffd : static_cast<UChar32>(value);
}

// Replaces the input from `begin` to the end of the reference whose name or "#" is at `offset`.
// Returns false if there is no such reference.
bool decode_reference(Rewriter& rewriter, std::size_t begin, std::size_t offset) {
  const TextView text = rewriter.text();
  const bool is_numeric = text[offset] == '#';
  const bool is_hexadecimal = text.matches(offset, "#x");
  offset += (is_numeric ? 1 : 0) + (is_hexadecimal ? 1 : 0);
  const ByteRange name{offset, text.skip(offset, is_alnum, offset + kMaxEntityBytes)};
  const bool has_semicolon = text[name.end] == ';';
  const ByteRange reference{begin, name.end + (has_semicolon ? 1 : 0)};
  if (is_numeric) {
    const std::optional<std::uint32_t> value = parse_number(text[name], is_hexadecimal ? 16 : 10);
    if (value) {
      rewriter.remove(reference);
      rewriter.append_code_point(to_valid_code_point(*value));
    }
    return value.has_value();
  }
  for (const auto& [common_name, replacement] : kCommonEntities) {
    if (text.equals(name, common_name) && text[name.end] != '=') {
      rewriter.replace(reference, replacement);
      return true;
    }
  }
  const std::string_view code_points = has_semicolon ? find_entity(text[name]) : "";
  if (!code_points.empty()) {
    replace_with_code_points(rewriter, reference, code_points);
  }
  return !code_points.empty();
}

// Returns the UTF-16 code unit of the \uXXXX at `offset`.
std::optional<std::uint32_t> parse_unicode_escape(TextView text, std::size_t offset) {
  if (text[offset] != '\\' || text[offset + 1] != 'u' ||
      offset + kUnicodeEscapeBytes > text.size()) {
    return std::nullopt;
  }
  return parse_number(text[{offset + 2, offset + kUnicodeEscapeBytes}], 16);
}

void decode_unicode_escape(Rewriter& rewriter, std::size_t offset) {
  std::optional<std::uint32_t> value = parse_unicode_escape(rewriter.text(), offset);
  if (!value) {
    return;
  }
  std::size_t end = offset + kUnicodeEscapeBytes;
  if (const std::optional<std::uint32_t> trail = parse_unicode_escape(rewriter.text(), end);
      trail && U16_IS_LEAD(*value) && U16_IS_TRAIL(*trail)) {
    value = U16_GET_SUPPLEMENTARY(*value, *trail);
    end += kUnicodeEscapeBytes;
  }
  rewriter.remove({offset, end});
  rewriter.append_code_point(to_valid_code_point(*value));
}

// Whether the backslash at `offset` is the first of C:\new or of \\network\team.
bool starts_windows_path(TextView text, std::size_t offset) {
  return (text[offset - 1] == ':' && is_alpha(text[offset - 2]) && !is_alnum(text[offset - 3]) &&
          text[offset - 3] != '\'') ||
         (is_space(text[offset - 1]) && text[offset + 1] == '\\' && is_alpha(text[offset + 2]));
}

// Returns the end of the "=" and the line break at `offset`, or `offset` if they are not there.
std::size_t skip_soft_line_break(TextView text, std::size_t offset) {
  const std::size_t line_feed = offset + (text[offset + 1] == '\r' ? 2 : 1);
  return text[offset] == '=' && line_feed < text.size() && text[line_feed] == '\n' ? line_feed + 1
                                                                                   : offset;
}

// Whether the line that ends at `offset` is prose of the length at which quoted-printable wraps. A
// line of base64 can end with "=" too.
bool is_wrapped_prose(TextView text, std::size_t offset) {
  constexpr std::size_t kMinLineBytes = 64;
  constexpr std::size_t kMaxLineBytes = 76;
  const std::string_view line = text[{text.skip_back(
                                          offset, [](char byte) { return byte != '\n'; },
                                          subtract_saturating(offset, kMaxLineBytes + 1)),
                                      offset}];
  return line.size() >= kMinLineBytes && line.size() <= kMaxLineBytes && line.back() != '=' &&
         line.find(' ') != kNotFound;
}

// Returns the byte of the "=XX" at `offset`, whose digits are uppercase.
std::optional<std::uint32_t> parse_quoted_byte(TextView text, std::size_t offset) {
  if (text[offset] != '=' || offset + kQuotedByteSize > text.size() || is_lower(text[offset + 1]) ||
      is_lower(text[offset + 2])) {
    return std::nullopt;
  }
  return parse_number(text[{offset + 1, offset + kQuotedByteSize}], 16);
}

// Decodes the quoted UTF-8 sequence at `offset`, if it is valid.
void decode_quoted_sequence(Rewriter& rewriter, std::size_t offset, std::uint8_t lead_byte) {
  std::array<std::uint8_t, U8_MAX_LENGTH> bytes{lead_byte};
  const std::size_t size = 1 + U8_COUNT_TRAIL_BYTES(lead_byte);
  std::size_t end = offset + kQuotedByteSize;
  for (std::size_t i = 1; i < size; ++i, end += kQuotedByteSize) {
    end = skip_soft_line_break(rewriter.text(), end);
    bytes[i] = static_cast<std::uint8_t>(parse_quoted_byte(rewriter.text(), end).value_or(0));
  }
  std::size_t index = 0;
  UChar32 code_point = 0;
  U8_NEXT(bytes.data(), index, size, code_point);
  if (code_point > 0) {
    rewriter.remove({offset, end});
    rewriter.append_code_point(to_valid_code_point(code_point));
  }
}

}  // namespace

void decode_entity(Rewriter& rewriter, std::size_t offset) {
  constexpr std::string_view kEscapedAmpersand = "amp;";
  std::size_t name = offset + 1;
  for (std::size_t depth = 0;
       depth < kMaxEscapingDepth && rewriter.text().matches(name, kEscapedAmpersand); ++depth) {
    name += kEscapedAmpersand.size();
  }
  if (!decode_reference(rewriter, offset, name) && name > offset + 1) {
    rewriter.replace({offset, name}, "&");
  }
}

void decode_backslash_escape(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  if (starts_windows_path(text, offset)) {
    rewriter.keep(text.skip(offset, [](char byte) { return !is_space(byte) && byte != '<'; }));
    return;
  }
  // Text that was escaped twice has two backslashes.
  const std::size_t letter = offset + (text[offset + 1] == '\\' ? 2 : 1);
  switch (text[letter]) {
    case 'n':
      return rewriter.replace({offset, letter + 1}, "\n");
    case 'r':
      // Alone it is more often a separator, as in "send\receive".
      if (!is_lower(text[letter + 1])) {
        rewriter.replace({offset, letter + 1}, text[letter + 1] == '\\' ? "" : "\n");
      }
      return;
    case 't':
      return rewriter.replace({offset, letter + 1}, " ");
    case '\'':
    case '"':
      return rewriter.remove({offset, letter});
    default:
      return decode_unicode_escape(rewriter, offset);
  }
}

void decode_quoted_printable(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  if (const std::size_t end = skip_soft_line_break(text, offset); end > offset) {
    if (is_wrapped_prose(text, offset)) {
      rewriter.remove({offset, end});
    }
    return;
  }
  const std::uint32_t byte = parse_quoted_byte(text, offset).value_or(0);
  const ByteRange escape{offset, offset + kQuotedByteSize};
  if (byte >= 0x80) {
    decode_quoted_sequence(rewriter, offset, static_cast<std::uint8_t>(byte));
  } else if (byte == '=') {
    rewriter.replace(escape, "=");
  } else if (byte == ' ' && escape.end < text.size() && is_one_of(text[escape.end], "\r\n") &&
             !is_alnum(text[offset - 1])) {
    rewriter.replace(escape, " ");
  }
}

void collapse_doubled_apostrophe(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  if (!is_letter(text.get_code_point_before(offset))) {
    return;
  }
  const std::size_t end = text.skip(offset, [](char byte) { return byte == '\''; });
  if (end > offset + 1 && is_letter(text.get_code_point(end))) {
    rewriter.replace({offset, end}, "'");
  }
}

void restore_apostrophe(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  if (to_lower(text[offset + 1]) == 't' && is_space(text[offset + 2]) &&
      kNegatedAuxiliaries.contains(text[text.get_previous_word(offset)])) {
    rewriter.replace({offset, offset + 1}, "'");
  }
}

}  // namespace connotation::preprocess
