// Fetches rows by a previously recorded TID, without an index descent.
//
// A TID is only a hint: after VACUUM or a table rewrite it may identify a different row or none, so
// the caller must validate the result.
#pragma once

#include <span>

#include "extension/pg/relation.hpp"

namespace connotation::pg {

class TidFetcher {
 public:
  TidFetcher(OpenRelation& table, Snapshot snapshot);
  TidFetcher(const TidFetcher&) = delete;
  TidFetcher& operator=(const TidFetcher&) = delete;
  ~TidFetcher() noexcept(false);

  // Returns the columns of the row at `tid`, or an empty span if the snapshot sees no row there or
  // the row has a NULL. The result is valid until the next call.
  std::span<const Datum> fetch(ItemPointerData tid);

 private:
  OpenRelation& table_;
  Snapshot snapshot_;
  BlockNumber block_count_ = 0;
  TupleTableSlot* slot_ = nullptr;
};

}  // namespace connotation::pg
