#include "core/training/fit/fitted_rows.hpp"

#include <algorithm>

#include "core/common/interrupt.hpp"

namespace connotation {

void write_count_snapshot(const FeatureTable& feature_table, std::uint64_t key,
                          SparseRowWriter& writer) {
  for (SparseRowReader reader(feature_table.rows().get(feature_table.index().probe(key)));
       reader.next() && get_column_block(reader.column()) == ColumnBlock::count;) {
    writer.add(make_column(ColumnBlock::count_snapshot, reader.column()), reader.value());
  }
}

std::vector<KeyAndColumn> sort_columns_by_key(const Vocabulary& vocabulary) {
  std::vector<KeyAndColumn> columns;
  for (const Vocabulary::Entry& feature : vocabulary.entries()) {
    columns.emplace_back(feature.key, columns.size());
  }
  std::size_t step_count = 0;
  std::sort(columns.begin(), columns.end(), [&](const auto& a, const auto& b) {
    check_interrupt_at(step_count++);
    return a.first < b.first;
  });
  return columns;
}

EntryStreamPtr convert_to_fitted_counts(EntryStreamPtr counts) {
  return transform_stream(std::move(counts), [](SparseRow row, SparseRowWriter& writer) {
    for (SparseRowReader reader(row); reader.next();) {
      writer.add(to_fitted_column(reader.column()), reader.value());
    }
  });
}

}  // namespace connotation
