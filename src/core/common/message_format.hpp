// Formatting of user-supplied values for error messages.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace connotation {

// Returns `text` in double quotes, truncated to 80 bytes.
std::string quote_value(std::string_view text);

// Returns a list of the form "a", "b" and "c", truncated to 100 values.
std::string quote_value_list(std::span<const std::string> texts);

// Returns the shortest representation that round-trips, so that 1.0000001 is not printed as 1.
std::string format_double(double number);

// Returns `value` in hexadecimal, with the prefix 0x.
std::string format_hex(std::uint64_t value);

}  // namespace connotation
