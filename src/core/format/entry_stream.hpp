// Iterators over features and their rows in key order, and adaptors that combine them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "core/features/feature.hpp"
#include "core/format/sparse_row.hpp"

namespace connotation {

struct FeatureEntry {
  std::uint64_t key;
  FeatureType type;
  std::string_view text;
  SparseRow row;

  // A redacted entry keeps its key and row, but its text has been erased.
  [[nodiscard]] bool is_redacted() const { return text.empty(); }
};

// Keys are strictly ascending. A row is empty only if it comes from ZeroSumPolicy::keep_text.
class EntryStream {
 public:
  virtual ~EntryStream() = default;

  // Returns the next entry, which is valid until the next call, or nullptr at the end.
  virtual const FeatureEntry* next() = 0;
};

using EntryStreamPtr = std::unique_ptr<EntryStream>;

// `callback` stores the next entry in its argument, or returns false at the end.
EntryStreamPtr make_callback_stream(std::function<bool(FeatureEntry&)> callback);

// What a merge does with a feature whose rows sum to zero.
enum class ZeroSumPolicy : std::uint8_t {
  omit,
  keep_text,  // emits it with an empty row, unless it is redacted
};

// Merges `streams`, summing the rows of equal keys. The sum is redacted only if all its terms are.
EntryStreamPtr merge_streams(std::vector<EntryStreamPtr> streams,
                             ZeroSumPolicy policy = ZeroSumPolicy::omit);

// Replaces each row with the one that `transform` writes, omitting entries whose new row is empty.
EntryStreamPtr transform_stream(EntryStreamPtr stream,
                                std::function<void(SparseRow, SparseRowWriter&)> transform);

}  // namespace connotation
