#include "extension/cache/shared_directory.hpp"

#include <utility>

#include "core/common/assert.hpp"

namespace connotation::cache {

SlotIndex SharedDirectory::insert(std::uint64_t model_hash, const storage::ContentId& content) {
  SlotIndex index = first_free_slot_;
  if (index != kNoSlot) {
    first_free_slot_ = slots_[index].next;
  } else if (last_used_slot_ + 1 < kSlotCount) {
    index = ++last_used_slot_;
  } else {
    return kNoSlot;
  }
  TableSlot& slot = slots_[index];
  slot.database = MyDatabaseId;
  slot.next = std::exchange(get_chain(model_hash), index);
  slot.model_hash = model_hash;
  slot.content = content;
  slot.cost = 0;
  slot.is_referenced = true;
  return index;
}

void SharedDirectory::set_image(SlotIndex index, const pg::SharedBlock& image) {
  TableSlot& slot = slots_[index];
  CONNOTATION_ASSERT(slot.claim_time != 0 && !slot.image.is_valid());
  slot.image = image;
  slot.generation = ++last_generation_;
}

pg::SharedBlock SharedDirectory::remove(SlotIndex index) {
  TableSlot& slot = slots_[index];
  CONNOTATION_ASSERT(OidIsValid(slot.database) && slot.pin_count == 0);
  SlotIndex* link = &get_chain(slot.model_hash, slot.database);
  while (*link != index) {
    link = &slots_[*link].next;
  }
  *link = std::exchange(slot.next, std::exchange(first_free_slot_, index));
  slot.database = InvalidOid;
  slot.generation = 0;
  return std::exchange(slot.image, {});
}

SlotIndex SharedDirectory::find_victim() {
  for (SlotIndex step = 0; step < 2 * last_used_slot_; ++step) {
    clock_hand_ = clock_hand_ % last_used_slot_ + 1;
    TableSlot& slot = slots_[clock_hand_];
    if (OidIsValid(slot.database) && slot.pin_count == 0 && !slot.is_referenced.exchange(false)) {
      return clock_hand_;
    }
  }
  return kNoSlot;
}

}  // namespace connotation::cache
