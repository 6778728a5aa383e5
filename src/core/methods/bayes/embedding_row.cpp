#include "core/methods/bayes/embedding_row.hpp"

#include <algorithm>
#include <cmath>

#include "core/common/hash.hpp"
#include "core/format/column_layout.hpp"

namespace connotation {
namespace {

constexpr std::uint64_t kKeySalt = 0x452821e638d01377;

constexpr float kWeightUnit = 1.0F / 8;
constexpr float kNormUnit = 1.0F / 256;

constexpr std::uint32_t kFirstWeightColumn = make_column(ColumnBlock::embedding_weight, 0);
constexpr std::uint32_t kNormColumn = make_column(ColumnBlock::embedding_norm, 0);

}  // namespace

std::uint64_t compute_embedding_key(std::string_view token) { return hash_token(token) ^ kKeySalt; }

void write_embedding_row(float norm, const Float4* unit_weights, std::size_t label_count,
                         std::string& row) {
  SparseRowWriter writer(row);
  // The row is never empty, so that words are split as they were in the fit.
  writer.add(kNormColumn, std::max<std::int64_t>(std::lrint(norm / kNormUnit), 1));
  for (LabelId label = 0; label < label_count; ++label) {
    writer.add(kFirstWeightColumn + label, std::lrint(get_lane(unit_weights, label) / kWeightUnit));
  }
}

float add_embedding_row(SparseRow row, Float4* weights, std::size_t label_count) {
  SparseRowReader reader(row);
  if (!reader.next() || reader.column() != kNormColumn) {
    return 0;
  }
  const float norm = static_cast<float>(reader.value()) * kNormUnit;
  while (reader.next()) {
    if (const LabelId label = reader.column() - kFirstWeightColumn; label < label_count) {
      set_lane(weights, label,
               get_lane(weights, label) + static_cast<float>(reader.value()) * kWeightUnit * norm);
    }
  }
  return norm * norm;
}

}  // namespace connotation
