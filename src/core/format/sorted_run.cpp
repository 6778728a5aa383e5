#include "core/format/sorted_run.hpp"

#include <cstdint>
#include <string_view>

namespace connotation {

SortedRun::SortedRun(EntryStream& entries) {
  size_ = write_pages(entries, [&](std::string_view page, std::uint64_t /*last_key*/) {
    pages_.emplace_back(page);
  });
}

EntryStreamPtr SortedRun::entries() const {
  return read_pages([page = pages_.begin()]() mutable -> std::string_view { return *page++; });
}

}  // namespace connotation
