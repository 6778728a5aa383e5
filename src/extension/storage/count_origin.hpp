// Where the counts of a segment came from. The counts of source tables are never merged with the
// others, so that they can be replaced alone.
#pragma once

#include <cstdint>

namespace connotation::storage {

// The values are stored. A merged segment has the largest value of its inputs.
enum class CountOrigin : std::uint8_t {
  direct,        // any training but auto-training
  unknown,       // written by 0.1.0, which did not tell the two apart
  table_change,  // changes to the rows of an auto-trained table
  table_scan,    // also its existing rows
};

constexpr bool is_from_table(CountOrigin origin) { return origin >= CountOrigin::table_change; }

}  // namespace connotation::storage
