#include "core/methods/bayes/self_trained_words.hpp"

#include "core/common/interrupt.hpp"
#include "core/format/column_layout.hpp"
#include "core/format/sparse_row.hpp"

namespace connotation {

bool has_self_trained_word(std::span<const Feature> unigrams, FeatureTable& feature_table,
                           PodBuffer<RowId>& row_ids) {
  for (const Feature& unigram : unigrams) {
    check_interrupt();
    if (!is_whole_word(unigram.type)) {
      continue;
    }
    const RowId row = feature_table.find_rows({&unigram, 1}, row_ids).front();
    for (SparseRowReader reader(feature_table.rows().get(row)); reader.next();) {
      if (get_column_block(reader.column()) == ColumnBlock::self_trained_weight) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace connotation
