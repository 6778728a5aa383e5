// Erasures that could not be finished without waiting, and that a later commit finishes.
//
// A request is a row of connotation_segments with kErasureRequestFormat and no pages, so it is
// dumped and replicated with its model. Its header is
//
//   u8 is blocked, [16-byte segment id], FeatureKeySet, checksum
#pragma once

#include <optional>
#include <string_view>

#include "core/format/feature_key_set.hpp"
#include "extension/storage/model_lock.hpp"
#include "extension/storage/segment_id.hpp"

namespace connotation::storage {

struct ErasureRequest {
  FeatureKeySet keys;

  // A segment that another transaction was merging. A retry is useless until that has ended.
  std::optional<SegmentId> blocking_segment = {};
};

// Also absorbs queued requests of similar size, which keeps their number logarithmic. Never waits.
void queue_erasure_request(std::string_view model_name, ErasureRequest request);

bool has_erasure_request(std::string_view model_name);

// Deletes the requests that are no longer blocked, and returns their keys. Never waits.
FeatureKeySet take_erasure_requests(std::string_view model_name);

// Does not read the requests, so it also works on a corrupt model.
void delete_erasure_requests(const ExclusiveModelLock& lock);

}  // namespace connotation::storage
