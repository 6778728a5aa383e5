#include "extension/pg/shared_area.hpp"

#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

#include "extension/pg/memory_context.hpp"

namespace connotation::pg {

// The part of an area that is in the main shared memory.
struct AreaAnchor {
  LWLock lock;
  ConditionVariable condition;
  int tranche_id;           // 0 until `lock` is initialized
  dsm_handle root_segment;  // invalid until the area exists
};

namespace {

constexpr std::size_t kMaxChunkCount = 128;

// The server has 64 DSM slots and five for each backend, and parallel queries need most of them.
constexpr std::size_t kBaseChunkCount = 32;

// A chunk for small blocks has whole huge pages. So that there are few, it takes a fraction of the
// size of all chunks, up to a fraction of their limit.
constexpr std::size_t kChunkGrowthDivisor = 4;
constexpr std::size_t kMaxChunkDivisor = 32;

// A chunk's first page has its FreePageManager.
constexpr std::size_t kFirstDataPage = 1;
static_assert(sizeof(FreePageManager) <= FPM_PAGE_SIZE);

FreePageManager* get_page_manager(char* chunk_address) {
  return reinterpret_cast<FreePageManager*>(chunk_address);
}

std::size_t count_pages(std::size_t bytes) { return fpm_size_to_pages(bytes); }

// Calls `body`, and returns false if it raises anything but a cancellation.
//
// A parallel query cannot start a subtransaction, so this does the part of an abort that the DSM
// functions need: it releases their LWLocks, and the descriptor of a failed mapping.
template <typename Body>
bool try_shared_memory_call(Body&& body) {
  ResourceOwner const parent = CurrentResourceOwner;
  ResourceOwner const owner = call([&] { return ResourceOwnerCreate(parent, "connotation"); });
  const std::uint32_t holdoff_count = InterruptHoldoffCount;
  ErrorData* error = nullptr;
  CurrentResourceOwner = owner;
  try {
    const MemoryContextScope context(TopMemoryContext);
    call(body);
  } catch (const PostgresError& thrown) {
    error = thrown.error;
  }
  CurrentResourceOwner = parent;
  if (error != nullptr) {
    const int category = ERRCODE_TO_CATEGORY(error->sqlerrcode);
    if (category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK) {
      throw PostgresError{error};
    }
  }
  call([&] {
    if (error != nullptr) {
      LWLockReleaseAll();
      InterruptHoldoffCount = holdoff_count;
      elog(DEBUG1, "connotation could not use shared memory: %s", error->message);
      FreeErrorData(error);
    }
    ResourceOwnerRelease(owner, RESOURCE_RELEASE_BEFORE_LOCKS, false, false);
    ResourceOwnerRelease(owner, RESOURCE_RELEASE_LOCKS, false, false);
    ResourceOwnerRelease(owner, RESOURCE_RELEASE_AFTER_LOCKS, false, false);
    ResourceOwnerDelete(owner);
  });
  return error == nullptr;
}

// The caller must hold AddinShmemInitLock. May raise.
AreaAnchor& find_or_create_anchor(const char* name) {
  bool found = false;
  auto& anchor = *static_cast<AreaAnchor*>(ShmemInitStruct(name, sizeof(AreaAnchor), &found));
  if (!found) {
    anchor.tranche_id = 0;
    anchor.root_segment = DSM_HANDLE_INVALID;
    ConditionVariableInit(&anchor.condition);
  }
  if (anchor.tranche_id == 0) {
#if PG_VERSION_NUM >= 190000
    anchor.tranche_id = LWLockNewTrancheId(name);
#else
    anchor.tranche_id = LWLockNewTrancheId();
#endif
    LWLockInitialize(&anchor.lock, anchor.tranche_id);
  }
#if PG_VERSION_NUM < 190000
  LWLockRegisterTranche(anchor.tranche_id, name);
#endif
  return anchor;
}

// Idle backends keep the segment mapped, so its pages are released explicitly.
void destroy_segment(dsm_handle handle) {
#ifdef MADV_REMOVE
  try_shared_memory_call([&] {
    dsm_segment* const known_segment = dsm_find_mapping(handle);
    dsm_segment* const segment = known_segment != nullptr ? known_segment : dsm_attach(handle);
    if (segment != nullptr) {
      const std::size_t bytes = dsm_segment_map_length(segment);
      madvise(dsm_segment_address(segment), bytes - bytes % getpagesize(), MADV_REMOVE);
    }
    if (segment != known_segment) {
      dsm_detach(segment);
    }
  });
#endif
  try_shared_memory_call([&] { dsm_unpin_segment(handle); });
}

}  // namespace

// The area's lock protects a Chunk and its FreePageManager. `generation`, `segment` and `bytes` are
// constant while `block_count` is positive.
struct SharedArea::Chunk {
  std::atomic<std::uint64_t> generation;  // distinct for every chunk ever created; 0 if unused
  dsm_handle segment;
  std::size_t bytes;
  bool is_for_small_blocks;
  std::size_t block_count;     // including the blocks that are being allocated
  std::size_t max_free_pages;  // the length of its longest run of free pages
};

// Precedes the root object.
struct alignas(std::max_align_t) SharedArea::ChunkTable {
  std::size_t total_bytes;
  std::uint64_t last_generation;
  std::array<Chunk, kMaxChunkCount> chunks;

  // Returns kMaxChunkCount if `predicate` is false for all chunks.
  template <typename Predicate>
  [[nodiscard]] std::size_t find_index(Predicate predicate) const {
    return std::find_if(chunks.begin(), chunks.end(), predicate) - chunks.begin();
  }
};

SharedArea* SharedArea::attach(const char* name, std::size_t root_bytes) {
  auto area = std::make_unique<SharedArea>();
  area->mappings_.resize(kMaxChunkCount);
  auto attach_or_create = [&] {
    LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
    AreaAnchor& anchor = find_or_create_anchor(name);
    dsm_segment* segment = nullptr;
    if (anchor.root_segment != DSM_HANDLE_INVALID) {
      segment = dsm_attach(anchor.root_segment);
    } else {
      segment = dsm_create(sizeof(ChunkTable) + root_bytes, 0);
      std::fill_n(static_cast<char*>(dsm_segment_address(segment)), sizeof(ChunkTable) + root_bytes,
                  0);
      dsm_pin_segment(segment);
      anchor.root_segment = dsm_segment_handle(segment);
    }
    LWLockRelease(AddinShmemInitLock);
    if (segment != nullptr) {
      dsm_pin_mapping(segment);
      area->anchor_ = &anchor;
      area->lock_ = &anchor.lock;
      area->table_ = static_cast<ChunkTable*>(dsm_segment_address(segment));
      area->root_ = area->table_ + 1;
    }
  };
  return IsUnderPostmaster && try_shared_memory_call(attach_or_create) && area->root_ != nullptr
             ? area.release()
             : nullptr;
}

std::size_t SharedArea::get_system_capacity() {
#ifdef __linux__
  struct statvfs file_system {};
  if (dynamic_shared_memory_type == DSM_IMPL_POSIX && statvfs("/dev/shm", &file_system) == 0 &&
      file_system.f_blocks > 0) {
    return file_system.f_blocks * file_system.f_frsize;
  }
#endif
  return SIZE_MAX;
}

SharedBlock SharedArea::allocate(std::size_t bytes, std::size_t max_bytes) {
  if (const SharedBlock block = allocate_in_existing_chunk(bytes, max_bytes); block.is_valid()) {
    return block;
  }
  free_empty_chunks(/*keeps_spare=*/false);
  return allocate_in_new_chunk(bytes, max_bytes);
}

SharedBlock SharedArea::allocate_in_existing_chunk(std::size_t bytes, std::size_t max_bytes) {
  SharedBlock block{};
  {
    const Lock lock(*this, LW_EXCLUSIVE);
    block.chunk_index = table_->find_index([&](const Chunk& chunk) {
      return chunk.generation != 0 && chunk.max_free_pages >= count_pages(bytes);
    });
    // If the limit has been lowered, the caller must free chunks first.
    if (block.chunk_index == kMaxChunkCount || table_->total_bytes > max_bytes) {
      return {};
    }
    ++table_->chunks[block.chunk_index].block_count;
  }
  char* const address = map_chunk(block.chunk_index);
  const Lock lock(*this, LW_EXCLUSIVE);
  Chunk& chunk = table_->chunks[block.chunk_index];
  if (address == nullptr ||
      !FreePageManagerGet(get_page_manager(address), count_pages(bytes), &block.first_page)) {
    --chunk.block_count;
    return {};
  }
  chunk.max_free_pages = fpm_largest(get_page_manager(address));
  block.bytes = bytes;
  return block;
}

SharedBlock SharedArea::allocate_in_new_chunk(std::size_t bytes, std::size_t max_bytes) {
  std::size_t chunk_bytes = (kFirstDataPage + count_pages(bytes)) * FPM_PAGE_SIZE;
  bool is_for_small_blocks = false;
  const auto find_unused_index = [&] {
    const std::size_t index =
        table_->find_index([](const Chunk& chunk) { return chunk.generation == 0; });
    return index < kBaseChunkCount + MaxBackends && table_->total_bytes + chunk_bytes <= max_bytes
               ? index
               : kMaxChunkCount;
  };
  {
    const Lock lock(*this, LW_SHARED);
    if (find_unused_index() == kMaxChunkCount) {
      return {};
    }
    const std::size_t target_bytes =
        std::min(table_->total_bytes / kChunkGrowthDivisor, max_bytes / kMaxChunkDivisor);
    const std::size_t common_bytes = (target_bytes / kHugePageBytes + 1) * kHugePageBytes;
    is_for_small_blocks = chunk_bytes <= common_bytes / 2;
    if (is_for_small_blocks) {
      chunk_bytes = std::min(common_bytes, max_bytes - table_->total_bytes);
    }
  }

  dsm_segment* segment = nullptr;
  const bool is_created = try_shared_memory_call([&] {
    segment = dsm_create(chunk_bytes, DSM_CREATE_NULL_IF_MAXSEGMENTS);
    if (segment != nullptr) {
      dsm_pin_segment(segment);
      dsm_pin_mapping(segment);
    }
  });
  if (!is_created || segment == nullptr) {
    return {};
  }
  const dsm_handle handle = dsm_segment_handle(segment);
  ChunkMapping mapping = create_mapping(segment, chunk_bytes);
  if (mapping.huge_pages != nullptr) {
    mapping.huge_pages->collapse();
  }
  FreePageManager* const page_manager = get_page_manager(mapping.address);
  FreePageManagerInitialize(page_manager, mapping.address);
  FreePageManagerPut(page_manager, kFirstDataPage, chunk_bytes / FPM_PAGE_SIZE - kFirstDataPage);
  SharedBlock block{kMaxChunkCount, 0, bytes};
  FreePageManagerGet(page_manager, count_pages(bytes), &block.first_page);

  {
    const Lock lock(*this, LW_EXCLUSIVE);
    block.chunk_index = find_unused_index();  // other backends may have added chunks
    if (block.chunk_index != kMaxChunkCount) {
      Chunk& chunk = table_->chunks[block.chunk_index];
      chunk.generation = mapping.generation = ++table_->last_generation;
      chunk.segment = handle;
      chunk.bytes = chunk_bytes;
      chunk.is_for_small_blocks = is_for_small_blocks;
      chunk.block_count = 1;
      chunk.max_free_pages = fpm_largest(page_manager);
      table_->total_bytes += chunk_bytes;
    }
  }
  if (block.chunk_index == kMaxChunkCount) {
    destroy_segment(handle);
    return {};
  }
  mappings_[block.chunk_index] = std::move(mapping);
  return block;
}

// If the chunk cannot be mapped, the block's pages stay allocated until the chunk is freed.
void SharedArea::free(const SharedBlock& block) {
  if (!block.is_valid()) {
    return;
  }
  char* const address = map_chunk(block.chunk_index);
  bool is_empty = false;
  {
    const Lock lock(*this, LW_EXCLUSIVE);
    Chunk& chunk = table_->chunks[block.chunk_index];
    if (address != nullptr) {
      FreePageManagerPut(get_page_manager(address), block.first_page, count_pages(block.bytes));
      chunk.max_free_pages = fpm_largest(get_page_manager(address));
    }
    is_empty = --chunk.block_count == 0;
  }
  if (is_empty) {
    free_empty_chunks(/*keeps_spare=*/true);
  }
}

// The spare is a chunk for small blocks. Without it, a table that is replaced after every commit
// could create and destroy a chunk each time.
void SharedArea::free_empty_chunks(bool keeps_spare) {
  std::array<dsm_handle, kMaxChunkCount> handles{};
  std::size_t handle_count = 0;
  {
    const Lock lock(*this, LW_EXCLUSIVE);
    for (Chunk& chunk : table_->chunks) {
      if (chunk.generation != 0 && chunk.block_count == 0 &&
          !(chunk.is_for_small_blocks && std::exchange(keeps_spare, false))) {
        chunk.generation = 0;
        table_->total_bytes -= chunk.bytes;
        handles[handle_count++] = chunk.segment;
      }
    }
  }
  std::for_each_n(handles.begin(), handle_count, destroy_segment);
  unmap_freed_chunks();
}

char* SharedArea::map(const SharedBlock& block) {
  char* const address = map_chunk(block.chunk_index);
  return address != nullptr ? address + block.first_page * FPM_PAGE_SIZE : nullptr;
}

// The chunk must have a block. Returns null on failure.
char* SharedArea::map_chunk(std::size_t chunk_index) {
  const Chunk& chunk = table_->chunks[chunk_index];
  ChunkMapping& mapping = mappings_[chunk_index];
  if (mapping.generation != chunk.generation) {
    unmap_freed_chunks();
    dsm_segment* segment = nullptr;
    try_shared_memory_call([&] {
      if (dsm_segment* const attached = dsm_attach(chunk.segment)) {
        dsm_pin_mapping(attached);
        segment = attached;
      }
    });
    if (segment != nullptr) {
      mapping = create_mapping(segment, chunk.bytes);
      mapping.generation = chunk.generation;
    }
  }
  return mapping.address;
}

void SharedArea::unmap_freed_chunks() {
  for (std::size_t i = 0; i < mappings_.size(); ++i) {
    if (mappings_[i].generation != table_->chunks[i].generation) {
      mappings_[i] = {};
    }
  }
}

// Takes ownership of `segment`.
SharedArea::ChunkMapping SharedArea::create_mapping(dsm_segment* segment, std::size_t bytes) {
  ChunkMapping mapping{0, static_cast<char*>(dsm_segment_address(segment)), {segment, {}}};
  mapping.huge_pages = HugePageMapping::create(mapping.address, bytes);
  if (mapping.huge_pages != nullptr) {
    mapping.address = mapping.huge_pages->address();
    mapping.segment.reset();
  }
  return mapping;
}

void SharedArea::wait_until(const std::function<bool()>& is_ready, long poll_milliseconds) {
  while (!is_ready()) {
    // The first call only joins the wait queue.
    call([&] {
      ConditionVariableTimedSleep(&anchor_->condition, poll_milliseconds, PG_WAIT_EXTENSION);
    });
  }
  ConditionVariableCancelSleep();
}

void SharedArea::notify_all() { ConditionVariableBroadcast(&anchor_->condition); }

}  // namespace connotation::pg
