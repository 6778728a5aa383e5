// Trains and untrains one text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/model/label_list.hpp"
#include "extension/storage/count_origin.hpp"
#include "extension/storage/model_lock.hpp"

namespace connotation::operations {

// Returns the number of words in `text`.
std::size_t train_text(const storage::ModelLock& lock, std::string_view text,
                       const LabelList& labels,
                       storage::CountOrigin origin = storage::CountOrigin::direct);

// What untraining does about a feature of the text that has no count in a pruned model.
enum class MissingFeaturePolicy : std::uint8_t { skip_if_pruned, fail };

// Returns the number of words in `text`, or std::nullopt, having changed nothing, if its counts are
// not in the model.
std::optional<std::size_t> untrain_text(const storage::ModelLock& lock, std::string_view text,
                                        const LabelList& labels, MissingFeaturePolicy policy,
                                        storage::CountOrigin origin = storage::CountOrigin::direct);

}  // namespace connotation::operations
