// Removes Markdown's emphasis delimiters, link targets and line markers.
#pragma once

#include <array>
#include <cstddef>

#include "core/preprocess/rewriter.hpp"

namespace connotation::preprocess {

// Rewrites [text](target) as its text. `offset` is that of the "]".
void strip_markdown_link(Rewriter& rewriter, std::size_t offset);

// Returns the end of the list, heading or quote marker at `offset`, or `offset` if there is none.
std::size_t skip_line_marker(TextView text, std::size_t offset);

// Removes paired runs of * or _, as in *not* and __very__. Those of f*** and snake_case stay.
class EmphasisStripper {
 public:
  explicit EmphasisStripper(Rewriter& rewriter) : rewriter_(rewriter), text_(rewriter.text()) {}

  // Consumes the run of * or _ at `offset`.
  void strip_delimiter(std::size_t offset);

 private:
  static constexpr std::size_t kMaxDelimiterBytes = 3;

  [[nodiscard]] ByteRange get_run(std::size_t offset) const;
  [[nodiscard]] std::size_t find_closer(ByteRange opener) const;

  Rewriter& rewriter_;
  TextView text_;
  // The end offset of the pending closing delimiter, by character and by length minus 1.
  std::array<std::array<std::size_t, kMaxDelimiterBytes>, 2> closer_ends_{};
};

}  // namespace connotation::preprocess
