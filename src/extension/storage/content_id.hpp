// Identifies the counts of a set of segments, however they are divided among the segments.
#pragma once

#include <array>
#include <cstdint>

#include "core/common/hash.hpp"
#include "extension/storage/segment_id.hpp"

namespace connotation::storage {

// The content id of a set of segments is the sum of theirs. A segment's is a hash of its id, unless
// it was merged from others with nothing added: then it is the sum of theirs. So equal content ids
// imply equal counts, and connotation_compact does not change a model's content id.
struct ContentId {
  std::array<std::uint64_t, 2> words = {};

  static ContentId from_segment_id(const SegmentId& id) {
    const XXH128_hash_t hash = XXH3_128bits(id.uuid.data, UUID_LEN);
    return {{hash.low64, hash.high64}};
  }

  void operator+=(const ContentId& other) {
    words[0] += other.words[0];
    words[1] += other.words[1];
  }

  bool operator==(const ContentId&) const = default;
};

}  // namespace connotation::storage
