#include "extension/cache/shared_table.hpp"

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/common/assert.hpp"
#include "core/common/ranges.hpp"
#include "extension/cache/shared_directory.hpp"
#include "extension/pg/shared_area.hpp"

namespace connotation::cache {
namespace {

// The number must change with the layout of the directory or of an image.
constexpr const char* kAreaName = "connotation_cache_2";

// The cache takes at most this fraction of /dev/shm, which parallel queries need too.
constexpr std::size_t kSystemCapacityDivisor = 4;

constexpr TimestampTz kAttachRetryInterval = 10 * USECS_PER_SEC;

// A table that one snapshot no longer needs may be in use under another. It is kept while it has
// been unpinned for less than a microsecond per this many bytes: a few times its build time.
constexpr std::uint64_t kBytesPerGraceMicrosecond = 32;

// A backend that waits for a lookup permit is woken when the table is stored. It notices a free
// permit or a failed build at this interval.
constexpr long kPermitPollMilliseconds = 100;

constexpr int kMaxRetentionPermits = 8;

using AreaLock = pg::SharedArea::Lock;

pg::SharedArea* shared_area = nullptr;
std::uint64_t pin_epoch = 0;
std::size_t min_rejected_bytes = SIZE_MAX;  // in this transaction
bool has_retention_permit = false;

std::size_t get_capacity_bytes() {
  static const std::size_t system_bytes = pg::SharedArea::get_system_capacity();
  return std::min(std::size_t{1024} * shared_cache_kilobytes,
                  system_bytes / kSystemCapacityDivisor);
}

SharedDirectory& get_directory() { return *static_cast<SharedDirectory*>(shared_area->root()); }

void release_retention_permit(int /*exit_code*/, Datum /*argument*/) {
  get_directory().retention_permit_count() -= std::exchange(has_retention_permit, false) ? 1 : 0;
}

// Returns whether sharing is on, and if so sets `shared_area`.
bool attach_area() {
  static TimestampTz next_attempt_time = 0;
  if (shared_cache_kilobytes == 0) {
    return false;
  }
  if (shared_area == nullptr && GetCurrentStatementStartTimestamp() >= next_attempt_time) {
    next_attempt_time = GetCurrentStatementStartTimestamp() + kAttachRetryInterval;
    shared_area = pg::SharedArea::attach(kAreaName, sizeof(SharedDirectory));
    if (shared_area != nullptr) {
      pg::call([] { before_shmem_exit(release_retention_permit, 0); });
    }
  }
  return shared_area != nullptr;
}

// Evicts the slot that `find_slot` returns under the lock. Returns its bytes, or std::nullopt for
// kNoSlot.
template <typename FindSlot>
std::optional<std::size_t> evict_slot(FindSlot find_slot) {
  pg::SharedBlock image{};
  {
    const AreaLock lock(*shared_area, LW_EXCLUSIVE);
    const SlotIndex index = find_slot();
    if (index == kNoSlot) {
      return std::nullopt;
    }
    image = get_directory().remove(index);
  }
  shared_area->free(image);
  return image.bytes;
}

// Evicts tables until `bytes` are freed or only pinned ones are left. Returns whether it freed any.
bool evict_bytes(std::size_t bytes) {
  std::size_t freed_bytes = 0;
  while (freed_bytes < bytes) {
    const std::optional evicted_bytes = evict_slot([] { return get_directory().find_victim(); });
    if (!evicted_bytes) {
      break;
    }
    freed_bytes += *evicted_bytes;
  }
  return freed_bytes > 0;
}

// Returns an invalid block if eviction cannot make room for `bytes`.
pg::SharedBlock allocate_image(std::size_t bytes) {
  if (bytes > get_capacity_bytes()) {
    return {};
  }
  pg::SharedBlock image{};
  do {
    image = shared_area->allocate(bytes, get_capacity_bytes());
  } while (!image.is_valid() && evict_bytes(bytes));
  return image;
}

}  // namespace

// The caller must hold the lock.
void SharedTable::add_pin(SlotIndex slot_index) {
  CONNOTATION_ASSERT(link_ == nullptr);
  TableSlot& slot = get_directory()[slot_index];
  ++slot.pin_count;
  slot.pin_time.store(GetCurrentTimestamp(), std::memory_order_relaxed);
  slot.is_referenced.store(true, std::memory_order_relaxed);
  slot_index_ = slot_index;
  next_ = std::exchange(first_pinned_, this);
  link_ = &first_pinned_;
  if (next_ != nullptr) {
    next_->link_ = &next_;
  }
}

// Takes no lock, so that it is safe during an abort.
void SharedTable::unpin() {
  if (link_ != nullptr) {
    release_claim();
    --get_directory()[slot_index_].pin_count;
    *link_ = next_;
    if (next_ != nullptr) {
      next_->link_ = link_;
    }
    link_ = nullptr;
  }
}

void SharedTable::release_claim() {
  if (std::exchange(is_claimed_, false)) {
    get_directory()[slot_index_].claim_time = 0;
  }
}

bool SharedTable::attach() {
  if (!attach_area()) {
    return false;
  }
  {
    const AreaLock lock(*shared_area, LW_SHARED);
    const SlotIndex index = get_directory().find(model_.hash, content_);
    if (index == kNoSlot || !get_directory()[index].image.is_valid()) {
      return false;
    }
    add_pin(index);
    generation_ = get_directory()[index].generation;
  }
  return map_view();
}

bool SharedTable::map_view() {
  // The image is constant while it is pinned.
  const char* const address = shared_area->map(get_directory()[slot_index_].image);
  if (address == nullptr) {
    unpin();
    return false;
  }
  view_ = FeatureTable::View::from_image(address);
  return true;
}

bool SharedTable::pin() {
  CONNOTATION_ASSERT(generation_ != 0);
  if (link_ == nullptr) {
    const AreaLock lock(*shared_area, LW_SHARED);
    if (get_directory()[slot_index_].generation == generation_) {
      add_pin(slot_index_);
    }
  }
  return link_ != nullptr;
}

SharedTable::Demand SharedTable::add_cost(std::int64_t cost) {
  if (!attach_area()) {
    return {};
  }
  SharedDirectory& directory = get_directory();
  do {
    const AreaLock lock(*shared_area, LW_EXCLUSIVE);
    SlotIndex index = directory.find(model_.hash, content_);
    if (index == kNoSlot) {
      index = directory.insert(model_.hash, content_);
    }
    if (index != kNoSlot) {
      TableSlot& slot = directory[index];
      slot.cost += cost;
      return {slot.cost, slot.image.is_valid()};
    }
  } while (evict_slot([&] { return directory.find_victim(); }));
  min_rejected_bytes = 0;
  return {};
}

// A permit is a pin on the claimed slot.
void SharedTable::acquire_lookup_permit(std::int64_t timeout_microseconds) {
  const auto try_acquire = [&] {
    const AreaLock lock(*shared_area, LW_SHARED);
    const SlotIndex index = get_directory().find(model_.hash, content_);
    const TimestampTz claim_time = index != kNoSlot ? get_directory()[index].claim_time.load() : 0;
    if (claim_time == 0 || GetCurrentTimestamp() - claim_time >= timeout_microseconds) {
      return true;
    }
    static const long max_pin_count = std::max(sysconf(_SC_NPROCESSORS_ONLN), 2L);
    if (get_directory()[index].pin_count >= max_pin_count) {
      return false;
    }
    add_pin(index);
    return true;
  };
  if (attach_area()) {
    shared_area->wait_until(try_acquire, kPermitPollMilliseconds);
  }
}

bool SharedTable::claim() {
  const AreaLock lock(*shared_area, LW_EXCLUSIVE);
  const SlotIndex index = get_directory().find(model_.hash, content_);
  TableSlot& slot = get_directory()[index];
  if (index == kNoSlot || slot.image.is_valid() || slot.claim_time != 0) {
    return false;
  }
  add_pin(index);
  slot.cost = 0;
  slot.claim_time = slot.pin_time.load();
  is_claimed_ = true;
  return true;
}

bool SharedTable::store(const FeatureTable::View& contents) {
  CONNOTATION_ASSERT(is_claimed_ && generation_ == 0);
  const std::size_t bytes = contents.get_image_bytes();
  const pg::SharedBlock image = allocate_image(bytes);
  if (!image.is_valid()) {
    min_rejected_bytes = std::min(min_rejected_bytes, bytes);
    return false;
  }
  // Interrupts are not processed until the directory owns the image.
  contents.write_image(shared_area->map(image));
  {
    const AreaLock lock(*shared_area, LW_EXCLUSIVE);
    get_directory().set_image(slot_index_, image);
    generation_ = get_directory()[slot_index_].generation;
    release_claim();
  }
  shared_area->notify_all();
  return map_view();
}

void SharedTable::unpin_all() {
  while (first_pinned_ != nullptr) {
    first_pinned_->unpin();
  }
  ++pin_epoch;
  min_rejected_bytes = SIZE_MAX;
}

std::uint64_t get_pin_epoch() { return pin_epoch; }

std::size_t get_max_shared_table_bytes() {
  return attach_area() ? std::min(get_capacity_bytes(), min_rejected_bytes / 2) : 0;
}

std::vector<StoredTable> list_shared_tables(ModelKey model) {
  std::vector<StoredTable> tables;
  if (attach_area()) {
    const AreaLock lock(*shared_area, LW_SHARED);
    get_directory().find_if(model.hash, [&](const TableSlot& slot) {
      if (slot.image.is_valid()) {
        tables.push_back({slot.content, slot.image.bytes});
      }
      return false;
    });
  }
  return tables;
}

void evict_superseded_tables(ModelKey model, std::span<const storage::ContentId> current) {
  if (!attach_area()) {
    return;
  }
  const TimestampTz now = GetCurrentTimestamp();
  const auto is_superseded = [&](const TableSlot& slot) {
    const auto grace_period =
        static_cast<TimestampTz>(slot.image.bytes / kBytesPerGraceMicrosecond);
    return slot.pin_count == 0 && now - slot.pin_time >= grace_period &&
           ranges::find(current, slot.content) == current.end();
  };
  while (evict_slot([&] { return get_directory().find_if(model.hash, is_superseded); })) {
  }
}

void evict_unpinned_tables(ModelKey model) {
  const auto is_unpinned = [](const TableSlot& slot) { return slot.pin_count == 0; };
  while (attach_area() &&
         evict_slot([&] { return get_directory().find_if(model.hash, is_unpinned); })) {
  }
}

bool try_acquire_retention_permit() {
  if (shared_area == nullptr || shared_cache_kilobytes == 0) {
    return true;
  }
  // An exiting backend aborts its transaction after release_retention_permit().
  if (!has_retention_permit && !proc_exit_inprogress) {
    has_retention_permit = ++get_directory().retention_permit_count() <= kMaxRetentionPermits;
    get_directory().retention_permit_count() -= has_retention_permit ? 0 : 1;
  }
  return has_retention_permit;
}

}  // namespace connotation::cache
