#include "core/model/row_pool.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "core/common/hash.hpp"
#include "core/common/interrupt.hpp"

namespace connotation {

RowPool::IndexKey::IndexKey(SparseRow row, const RowPool& pool)
    : hash(static_cast<std::uint32_t>(hash_bytes(row))), row(row), pool(pool) {}

RowPool RowPool::copy(View rows) {
  RowPool pool;
  pool.offsets_.assign(rows.offsets.begin(), rows.offsets.end());
  pool.bytes_.resize(rows.offsets.back());
  std::copy_n(rows.bytes, pool.bytes_.size(), pool.bytes_.data());
  pool.index_.reserve(pool.size());
  for (RowId id = kEmptyRow + 1; id < pool.size(); ++id) {
    check_interrupt_at(id);
    pool.index_.insert({IndexKey(rows.get(id), pool).hash, id});
  }
  return pool;
}

RowId RowPool::append(SparseRow row) {
  CONNOTATION_ASSERT(borrowed_.offsets.empty());
  offsets_.push_back(bytes_.size() + row.size());
  try {
    bytes_.insert(bytes_.end(), row.begin(), row.end());
  } catch (...) {
    offsets_.pop_back();  // a cached pool outlives a failed lookup
    throw;
  }
  return static_cast<RowId>(size() - 1);
}

RowId RowPool::add_temporary(SparseRow row) {
  if (row.empty()) {
    return kEmptyRow;
  }
  if (const auto entry = index_.find(IndexKey(row, *this)); entry != index_.end()) {
    return entry->id;
  }
  const RowId id = append(row);
  ++temporary_count_;
  return id;
}

void RowPool::release_temporary_rows() {
  if (temporary_count_ > 0) {
    offsets_.resize(offsets_.size() - std::exchange(temporary_count_, 0));
    bytes_.resize(offsets_.back());
  }
}

[[gnu::flatten]] RowId RowPool::intern(SparseRow row) {
  release_temporary_rows();
  if (row.empty()) {
    return kEmptyRow;
  }
  const IndexKey key(row, *this);
  if (const auto entry = index_.find(key); entry != index_.end()) {
    return entry->id;
  }
  const RowId id = append(row);
  index_.insert({key.hash, id});
  return id;
}

}  // namespace connotation
