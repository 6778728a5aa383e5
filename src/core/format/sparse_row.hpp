// The packed sparse integer vector that a model stores for each feature. column_layout.hpp defines
// the columns.
//
// A row is a sequence of (column delta, value) varints in column order, with zeros omitted. The
// encoding is canonical, so equal rows have equal bytes. A model's row is the sum of its segments'
// rows.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/common/assert.hpp"
#include "core/format/codec.hpp"
#include "core/format/column_layout.hpp"

namespace connotation {

using SparseRow = std::string_view;

// `Output` is std::string or ByteCursor.
template <typename Output>
class BasicSparseRowWriter {
 public:
  // Clears `out`.
  explicit BasicSparseRowWriter(Output& out) : out_(out) { out_.clear(); }

  // `column` must be greater than that of the previous call.
  void add(std::uint32_t column, std::int64_t value) {
    if (value != 0) {
      CONNOTATION_ASSERT(column >= next_column_);
      write_varint(out_, column - next_column_);
      write_signed_varint(out_, value);
      next_column_ = column + 1;
    }
  }

 private:
  Output& out_;
  std::uint32_t next_column_ = 0;
};

using SparseRowWriter = BasicSparseRowWriter<std::string>;

class SparseRowReader {
 public:
  explicit SparseRowReader(SparseRow row) : reader_(row) {}

  // Advances to the next element. At the end, returns false and sets column() to kColumnCount.
  [[gnu::always_inline]] bool next() {
    if (reader_.at_end()) {
      column_ = kColumnCount;
      return false;
    }
    // Most elements are two one-byte varints.
    const std::string_view rest = reader_.rest();
    const bool is_short = rest.size() >= 2 && ((rest[0] | rest[1]) & 0x80) == 0;
    const std::uint64_t delta =
        is_short ? reader_.read_fixed<std::uint8_t>() : reader_.read_varint();
    if (delta >= kColumnCount - next_column_) [[unlikely]] {
      throw_corrupt_data("A column number is out of range.");
    }
    column_ = next_column_ + static_cast<std::uint32_t>(delta);
    next_column_ = column_ + 1;
    value_ = decode_zigzag(is_short ? reader_.read_fixed<std::uint8_t>() : reader_.read_varint());
    return true;
  }

  [[nodiscard]] std::uint32_t column() const { return column_; }
  [[nodiscard]] std::int64_t value() const { return value_; }

  // The encoded elements after the current one. Their column deltas are relative to it.
  [[nodiscard]] std::string_view rest() const { return reader_.rest(); }

 private:
  ByteReader reader_;
  std::uint32_t next_column_ = 0;
  std::uint32_t column_ = 0;
  std::int64_t value_ = 0;
};

// Returns a + sign * b, where `sign` is 1 or -1. Throws ErrorCode::limit_exceeded on overflow.
std::int64_t add_checked(std::int64_t a, std::int64_t b, int sign = 1);

// Sets `out` to a + sign * b, element-wise. `out` must not overlap `a` or `b`.
void add_sparse_rows(SparseRow a, SparseRow b, int sign, std::string& out);

// Adds `row` to `sum`.
void accumulate_row(std::string& sum, SparseRow row);

// Sets counts[label] for each label, clamping negative counts to 0, and returns their sum.
double unpack_counts(SparseRow row, std::span<double> counts);

// Returns the sum of the positive `count` and `fitted_count` columns of all labels or, in a
// multi-label model, of kAllTextsLabel.
double get_total_count(SparseRow row);

}  // namespace connotation
