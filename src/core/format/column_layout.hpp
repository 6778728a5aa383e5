// The meaning of the columns of a SparseRow. This is part of the storage format.
//
// The columns form blocks, each with one column per label.
#pragma once

#include <cstddef>
#include <cstdint>

namespace connotation {

// The index of a label in its model's LabelSet.
using LabelId = std::uint32_t;

inline constexpr std::size_t kMaxLabels = 1000;

// A multi-label model counts each text under its labels and under this one. So the counts of the
// texts without a label are the difference of two columns, and need no storage.
inline constexpr LabelId kAllTextsLabel = kMaxLabels;

enum class ColumnBlock : std::uint8_t {
  count,                // occurrences in the label's training texts
  extra_weight,         // extra sample weight of those occurrences, from short texts
  fitted_count,         // `count` for texts that were fitted but never trained
  fitted_extra_weight,  // `extra_weight` for those texts
  fitted_weight,        // residual weight from the fit, in units of kFittedWeightUnit
  count_snapshot,       // `count` plus `fitted_count` when a residual was fitted; since 0.2.0
  self_trained_weight,  // from unlabelled texts, in units of kSelfTrainedWeightUnit; since 0.2.0
  embedding_norm,       // this and the next are described in embedding_row.hpp; since 0.2.0
  embedding_weight,
};

inline constexpr std::uint32_t kColumnsPerBlock = 1024;
static_assert(kAllTextsLabel < kColumnsPerBlock);

inline constexpr double kFittedWeightUnit = 1.0 / 16;
inline constexpr double kSelfTrainedWeightUnit = 1.0 / 64;

constexpr std::uint32_t make_column(ColumnBlock block, LabelId label) {
  return static_cast<std::uint32_t>(block) * kColumnsPerBlock + label;
}

inline constexpr std::uint32_t kColumnCount =
    make_column(ColumnBlock::embedding_weight, kColumnsPerBlock);

// For kColumnCount, which ends every row, the result is past all blocks.
constexpr ColumnBlock get_column_block(std::uint32_t column) {
  return static_cast<ColumnBlock>(column / kColumnsPerBlock);
}

constexpr LabelId get_column_label(std::uint32_t column) { return column % kColumnsPerBlock; }

// Whether `column` is stored in the segment that a fit writes.
constexpr bool is_fitted_column(std::uint32_t column) {
  return get_column_block(column) >= ColumnBlock::fitted_count;
}

// Whether `column` comes from unlabelled texts or from embeddings, and so applies to a feature that
// has no count. The entry of such a feature is redacted. True for kColumnCount too.
constexpr bool is_count_independent_column(std::uint32_t column) {
  return get_column_block(column) >= ColumnBlock::self_trained_weight;
}

// Maps a `count` or `extra_weight` column to its fitted counterpart.
constexpr std::uint32_t to_fitted_column(std::uint32_t column) {
  return make_column(ColumnBlock::fitted_count, 0) + column;
}

}  // namespace connotation
