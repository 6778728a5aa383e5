// A sorted run of pages, in memory.
#pragma once

#include <string>
#include <vector>

#include "core/format/page.hpp"

namespace connotation {

class SortedRun {
 public:
  explicit SortedRun(EntryStream& entries);
  SortedRun(SortedRun&&) = default;
  SortedRun& operator=(SortedRun&&) = default;

  [[nodiscard]] const RunSize& size() const { return size_; }

  // The run must outlive the returned stream.
  [[nodiscard]] EntryStreamPtr entries() const;

 private:
  std::vector<std::string> pages_;
  RunSize size_;
};

}  // namespace connotation
