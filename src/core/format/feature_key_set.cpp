#include "core/format/feature_key_set.hpp"

#include <algorithm>

namespace connotation {

void FeatureKeySet::add(std::uint64_t key) {
  if (has_all_keys_) {
    return;
  }
  keys_.push_back(key);
  if (keys_.size() >= 2 * kMaxKeyCount) {
    normalize();
  }
}

void FeatureKeySet::add(const FeatureKeySet& other) {
  if (other.has_all_keys_) {
    add_all_keys();
  }
  for (const std::uint64_t key : other.keys_) {
    add(key);
  }
}

void FeatureKeySet::add_all_keys() {
  has_all_keys_ = true;
  keys_ = std::vector<std::uint64_t>();
}

bool FeatureKeySet::has_all_keys() {
  normalize();
  return has_all_keys_;
}

const std::vector<std::uint64_t>& FeatureKeySet::list_keys() {
  normalize();
  return keys_;
}

void FeatureKeySet::write(std::string& out) {
  write_fixed<std::uint8_t>(out, has_all_keys() ? 1 : 0);
  write_varint(out, keys_.size());
  for (const std::uint64_t key : keys_) {
    write_fixed(out, key);
  }
}

FeatureKeySet FeatureKeySet::read(ByteReader& reader) {
  FeatureKeySet keys;
  keys.has_all_keys_ = reader.read_fixed<std::uint8_t>() != 0;
  for (std::size_t i = reader.read_count(kMaxKeyCount); i > 0; --i) {
    keys.add(reader.read_fixed<std::uint64_t>());
  }
  return keys;
}

void FeatureKeySet::normalize() {
  if (!std::is_sorted(keys_.begin(), keys_.end())) {
    std::sort(keys_.begin(), keys_.end());
  }
  keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
  if (keys_.size() > kMaxKeyCount) {
    add_all_keys();
  }
}

}  // namespace connotation
