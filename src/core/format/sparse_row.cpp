#include "core/format/sparse_row.hpp"

#include <algorithm>

#include "core/common/error.hpp"

namespace connotation {

std::int64_t add_checked(std::int64_t a, std::int64_t b, int sign) {
  CONNOTATION_ASSERT(sign == 1 || sign == -1);
  std::int64_t sum = 0;
  if (sign > 0 ? __builtin_add_overflow(a, b, &sum) : __builtin_sub_overflow(a, b, &sum)) {
    throw Error(ErrorCode::limit_exceeded, "a count is out of range");
  }
  return sum;
}

[[gnu::flatten]] void add_sparse_rows(SparseRow a, SparseRow b, int sign, std::string& out) {
  SparseRowWriter sum(out);
  SparseRowReader left(a);
  SparseRowReader right(b);
  left.next();
  right.next();
  const auto consume_value = [](SparseRowReader& reader, std::uint32_t column) -> std::int64_t {
    if (reader.column() != column) {
      return 0;
    }
    const std::int64_t value = reader.value();
    reader.next();
    return value;
  };
  for (std::uint32_t column = 0;
       (column = std::min(left.column(), right.column())) < kColumnCount;) {
    // Once `a` has ended, the rest of `b` is copied without decoding. Loading a fitted model mostly
    // takes this path, because the fitted columns follow the counts.
    if (left.column() == kColumnCount && sign > 0 && right.value() != 0) {
      sum.add(column, right.value());
      out.append(right.rest());
      return;
    }
    sum.add(column, add_checked(consume_value(left, column), consume_value(right, column), sign));
  }
}

void accumulate_row(std::string& sum, SparseRow row) {
  if (sum.empty()) {
    sum = row;
  } else {
    add_sparse_rows(std::string(sum), row, 1, sum);
  }
}

double unpack_counts(SparseRow row, std::span<double> counts) {
  std::fill(counts.begin(), counts.end(), 0.0);
  double sum = 0;
  for (SparseRowReader reader(row); reader.next() && reader.column() < counts.size();) {
    counts[reader.column()] = static_cast<double>(std::max<std::int64_t>(reader.value(), 0));
    sum += counts[reader.column()];
  }
  return sum;
}

double get_total_count(SparseRow row) {
  double sum = 0;
  double all_texts_sum = 0;
  for (SparseRowReader reader(row);
       reader.next() && get_column_block(reader.column()) <= ColumnBlock::fitted_count;) {
    const ColumnBlock block = get_column_block(reader.column());
    if (block == ColumnBlock::count || block == ColumnBlock::fitted_count) {
      (get_column_label(reader.column()) == kAllTextsLabel ? all_texts_sum : sum) +=
          std::max(static_cast<double>(reader.value()), 0.0);
    }
  }
  return all_texts_sum > 0 ? all_texts_sum : sum;
}

}  // namespace connotation
