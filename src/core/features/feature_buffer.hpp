// Reusable storage for the features of one text.
#pragma once

#include <cstdint>
#include <vector>

#include "core/common/pod_buffer.hpp"
#include "core/features/feature.hpp"

namespace connotation {

struct FeatureBuffer {
  PodBuffer<Feature> features;

  // The state of KeyDeduplicator.
  std::vector<std::uint64_t> seen_keys;
  std::uint16_t generation = 0;
};

}  // namespace connotation
