// The stored form of Settings::label_thresholds.
//
// connotation_settings cannot gain a column of variable length: the 0.1.0 library, which a
// connection may still be running, would crash when it inserts a row. So the thresholds are a row
// of connotation_segments with kLabelThresholdsFormat and no pages, which is dumped and replicated
// with its model. The settings row holds a digest of it, and the two are replaced together.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/model/prediction.hpp"

namespace connotation::storage {

// Reads under the active snapshot. Throws ErrorCode::corrupt_data if no row has `digest`.
LabelThresholds read_label_thresholds(std::string_view model_name, std::int64_t digest);

// Returns the digest, which is 0 if there are no thresholds. The model must have no such row.
std::int64_t insert_label_thresholds(std::string_view model_name,
                                     const LabelThresholds& thresholds);

// The caller must have deleted the model's settings row, which excludes concurrent changes.
void delete_label_thresholds(std::string_view model_name);

}  // namespace connotation::storage
