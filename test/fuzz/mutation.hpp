// Fuzzing by mutation of valid data. It reaches deep into a format without a stored seed corpus,
// which would have to be updated with every format change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/format/codec.hpp"

namespace connotation::testing_model {

// Applies `edits` to `bytes`. Each edit is four bytes: a two-byte offset, an operation (overwrite,
// insert or erase) and a value.
inline std::string apply_mutations(std::string bytes, std::string_view edits) {
  for (ByteReader reader(edits); reader.rest().size() >= 4 && !bytes.empty();) {
    const std::size_t offset = reader.read_fixed<std::uint16_t>() % bytes.size();
    const int operation = reader.read_fixed<std::uint8_t>() % 8;
    const char value = reader.read_bytes(1).front();
    if (operation == 7) {
      bytes.erase(offset, 1);
    } else if (operation == 6) {
      bytes.insert(offset, 1, value);
    } else {
      bytes[offset] = value;
    }
  }
  return bytes;
}

}  // namespace connotation::testing_model
