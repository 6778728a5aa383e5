// A set of feature keys in bounded memory. Beyond kMaxKeyCount, it becomes the set of all keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/format/codec.hpp"

namespace connotation {

class FeatureKeySet {
 public:
  // Looking up this many keys reads about as many pages as scanning a large model does.
  static constexpr std::size_t kMaxKeyCount = std::size_t{1} << 16;

  void add(std::uint64_t key);
  void add(const FeatureKeySet& other);
  void add_all_keys();

  [[nodiscard]] bool empty() const { return !has_all_keys_ && keys_.empty(); }

  // These are not const because they sort the keys and remove duplicates. The set of all keys lists
  // none.
  bool has_all_keys();
  const std::vector<std::uint64_t>& list_keys();
  void write(std::string& out);

  static FeatureKeySet read(ByteReader& reader);

 private:
  void normalize();

  std::vector<std::uint64_t> keys_;
  bool has_all_keys_ = false;
};

}  // namespace connotation
