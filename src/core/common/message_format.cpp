#include "core/common/message_format.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "core/common/utf.hpp"

namespace connotation {

std::string quote_value(std::string_view text) {
  constexpr std::size_t kMaxQuotedBytes = 80;
  const std::string_view truncated = truncate_utf8(text, kMaxQuotedBytes);
  // Files leave these two characters in names, and a terminal would not show them.
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string quoted = "\"";
  for (std::size_t i = 0; i < truncated.size(); ++i) {
    if (truncated[i] == '\r') {
      quoted += "\\r";
    } else if (truncated.substr(i).starts_with(kByteOrderMark)) {
      quoted += "\\uFEFF";
      i += kByteOrderMark.size() - 1;
    } else {
      quoted += truncated[i];
    }
  }
  return quoted + (truncated.size() < text.size() ? "...\"" : "\"");
}

std::string quote_value_list(std::span<const std::string> texts) {
  constexpr std::size_t kMaxQuotedValues = 100;
  const std::size_t quoted_count = std::min(texts.size(), kMaxQuotedValues);
  std::string list;
  for (std::size_t i = 0; i < quoted_count; ++i) {
    if (i > 0) {
      list += i + 1 == texts.size() ? " and " : ", ";
    }
    list += quote_value(texts[i]);
  }
  if (quoted_count < texts.size()) {
    list += " and " + std::to_string(texts.size() - quoted_count) + " more";
  }
  return list;
}

std::string format_double(double number) {
  std::array<char, 32> digits{};
  std::to_chars(digits.data(), &digits.back(), number);
  return std::isnan(number) ? "NaN" : digits.data();
}

std::string format_hex(std::uint64_t value) {
  std::array<char, 16> digits{};
  char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr;
  return "0x" + std::string(digits.data(), end);
}

}  // namespace connotation
