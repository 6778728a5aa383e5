// A bottom-k sample: the values with the smallest hashes, within limits on count and size. It does
// not depend on the order of the input, and holds each hash once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <map>
#include <utility>
#include <vector>

namespace connotation {

template <typename Value>
class HashSample {
 public:
  HashSample(std::size_t max_count, std::size_t max_bytes)
      : max_count_(max_count), max_bytes_(max_bytes) {}

  // Calls make_value() only if the value enters the sample, where it counts as `bytes`.
  template <typename MakeValue>
  void add(std::uint64_t hash, std::size_t bytes, MakeValue make_value) {
    if (hash >= hash_limit_ || entries_.contains(hash)) {
      return;
    }
    entries_.emplace(hash, Entry{make_value(), bytes});
    bytes_ += bytes;
    while (entries_.size() > max_count_ || bytes_ > max_bytes_) {
      const auto last = entries_.extract(std::prev(entries_.end()));
      hash_limit_ = last.key();
      bytes_ -= last.mapped().bytes;
    }
  }

  // Returns the values in order of hash, so that any prefix is a sample too.
  std::vector<Value> take_values() && {
    std::vector<Value> values;
    values.reserve(entries_.size());
    for (auto& [hash, entry] : entries_) {
      values.push_back(std::move(entry.value));
    }
    return values;
  }

 private:
  struct Entry {
    Value value;
    std::size_t bytes;
  };

  std::size_t max_count_;
  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
  std::uint64_t hash_limit_ = std::numeric_limits<std::uint64_t>::max();
  std::map<std::uint64_t, Entry> entries_;
};

}  // namespace connotation
