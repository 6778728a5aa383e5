// A user's SELECT that returns texts without labels.
#pragma once

#include <string>
#include <string_view>

#include "core/training/fit/unlabelled_sample.hpp"

namespace connotation::operations {

class UnlabelledQuery {
 public:
  // Throws unless `sql`, which is in the server encoding, is one read-only SELECT of one text.
  explicit UnlabelledQuery(std::string_view sql);

  // Runs the query under the active snapshot. Skips NULLs.
  void run(const TextVisitor& visit) const;

 private:
  std::string select_;
};

}  // namespace connotation::operations
