// A rescannable store of byte strings, each with a number. Spills to disk beyond work_mem.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "extension/pg/datum.hpp"

namespace connotation::pg {

class BytesTuplestore {
 public:
  BytesTuplestore();
  BytesTuplestore(const BytesTuplestore&) = delete;
  BytesTuplestore& operator=(const BytesTuplestore&) = delete;
  ~BytesTuplestore() noexcept(false);

  void add(std::string_view bytes, std::uint32_t number);

  // Calls `visit` for every pair, in insertion order. May be called repeatedly.
  void read(const std::function<void(std::string_view bytes, std::uint32_t number)>& visit) const;

 private:
  TupleDesc tuple_descriptor_ = nullptr;
  Tuplestorestate* tuplestore_ = nullptr;
};

}  // namespace connotation::pg
