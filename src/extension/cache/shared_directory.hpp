// The index of the shared cache: a chained hash table in shared memory, with a fixed number of
// slots.
//
// All of a model's tables are in one chain. The caller must hold the area's lock, and exclusively
// to change anything but an atomic member. Zeroed memory is an empty directory.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "extension/pg/shared_area.hpp"
#include "extension/storage/content_id.hpp"

namespace connotation::cache {

using SlotIndex = std::uint32_t;
inline constexpr SlotIndex kNoSlot = 0;

struct TableSlot {
  Oid database;  // InvalidOid in a free slot
  SlotIndex next;
  std::uint64_t model_hash;
  storage::ContentId content;
  pg::SharedBlock image;     // invalid until the table is stored
  std::uint64_t generation;  // distinct for every table ever stored; otherwise 0
  std::int64_t cost;
  std::atomic<TimestampTz> pin_time;
  std::atomic<TimestampTz> claim_time;   // 0 unless a backend is building the table
  std::atomic<std::uint32_t> pin_count;  // raised only under the lock
  std::atomic<bool> is_referenced;       // since the clock hand last passed
};

static_assert(std::atomic<TimestampTz>::is_always_lock_free);

class SharedDirectory {
 public:
  TableSlot& operator[](SlotIndex index) { return slots_[index]; }

  // Returns the first slot of the current database's model for which `predicate` is true.
  template <typename Predicate>
  SlotIndex find_if(std::uint64_t model_hash, Predicate predicate) {
    SlotIndex index = get_chain(model_hash);
    while (index != kNoSlot &&
           (slots_[index].database != MyDatabaseId || slots_[index].model_hash != model_hash ||
            !predicate(slots_[index]))) {
      index = slots_[index].next;
    }
    return index;
  }

  SlotIndex find(std::uint64_t model_hash, const storage::ContentId& content) {
    return find_if(model_hash, [&](const TableSlot& slot) { return slot.content == content; });
  }

  // Returns kNoSlot if all slots are in use.
  SlotIndex insert(std::uint64_t model_hash, const storage::ContentId& content);

  void set_image(SlotIndex index, const pg::SharedBlock& image);

  // Frees an unpinned slot. Returns its image, which the caller must free.
  pg::SharedBlock remove(SlotIndex index);

  // Returns an unpinned slot that has not been used lately, by the clock algorithm, or kNoSlot.
  SlotIndex find_victim();

  // The number of backends that hold a retention permit; see shared_table.hpp.
  std::atomic<int>& retention_permit_count() { return retention_permit_count_; }

 private:
  static constexpr SlotIndex kSlotCount = 32768;

  SlotIndex& get_chain(std::uint64_t model_hash, Oid database = MyDatabaseId) {
    return chains_[(model_hash + database) % chains_.size()];
  }

  std::uint64_t last_generation_;
  SlotIndex last_used_slot_;  // higher ones have never been used
  SlotIndex first_free_slot_;
  SlotIndex clock_hand_;
  std::atomic<int> retention_permit_count_;
  std::array<SlotIndex, kSlotCount> chains_;
  std::array<TableSlot, kSlotCount> slots_;
};

}  // namespace connotation::cache
