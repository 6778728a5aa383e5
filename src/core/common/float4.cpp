#include "core/common/float4.hpp"

namespace connotation {
namespace {

// Adds the columns from the Float4 at index `first` on, as far as whole Vectors cover them.
template <typename Vector>
void add_columns(std::span<const WeightedRow> rows, std::size_t first, std::span<Float4> sum) {
  add_weighted_vectors(
      rows.size(),
      [&](std::size_t i) { return reinterpret_cast<const Vector*>(rows[i].row + first); },
      [&](std::size_t i) { return rows[i].factor; },
      sum.subspan(first).size_bytes() / sizeof(Vector),
      reinterpret_cast<Vector*>(sum.data() + first));
}

#ifdef __x86_64__
// A struct, because a template argument would lose the reduced alignment of a bare vector type.
struct Float8 {
  using Lanes
      [[gnu::vector_size(2 * sizeof(Float4)), gnu::aligned(alignof(Float4)), gnu::may_alias]] =
          float;
  Lanes lanes;

  Float8 operator*(float factor) const { return {lanes * factor}; }
  void operator+=(const Float8& other) { lanes += other.lanes; }
};

[[gnu::target("avx"), gnu::flatten]] void add_weighted_rows_avx(std::span<const WeightedRow> rows,
                                                                std::span<Float4> sum) {
  add_columns<Float8>(rows, 0, sum);
  add_columns<Float4>(rows, sum.size() / 2 * 2, sum);
}
#endif

}  // namespace

void add_weighted_rows(std::span<const WeightedRow> rows, std::span<Float4> sum) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx")) {
    add_weighted_rows_avx(rows, sum);
    return;
  }
#endif
  add_columns<Float4>(rows, 0, sum);
}

}  // namespace connotation
