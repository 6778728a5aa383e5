// Stores a model's segments again, under another name or with other labels.
#pragma once

#include <optional>

#include "core/classifier/settings.hpp"
#include "core/model/label_mapping.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::storage {

struct SegmentRewrite {
  const Settings& settings;  // of the new segments
  const LabelIdMap& count_ids;
  std::optional<LabelIdMap> fit_ids;  // std::nullopt deletes the fitted weights
};

// Replaces the segments and the pending updates of `source` with new segments of `target`, which
// is the same model or has none. Counts keep their origin. The caller saves the settings
// afterwards.
void rewrite_segments(const ExclusiveModelLock& source, const ExclusiveModelLock& target,
                      const SegmentRewrite& rewrite);

}  // namespace connotation::storage
