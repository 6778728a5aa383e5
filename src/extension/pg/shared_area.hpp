// Server-wide dynamic shared memory (DSM) that needs no shared_preload_libraries.
//
// The first backend to use an area creates it, and records its handle in a few bytes of the main
// shared memory, as pg_prewarm does. It lasts until the server stops or restarts after a crash.
//
// Blocks are allocated from chunks, each a DSM segment with a FreePageManager. A large block gets a
// chunk of its own size. PostgreSQL's DSA is similar, but it never releases a segment that has held
// a large object, and its segments cannot be given huge pages.
//
// Shared memory can be scarce or unusable, so operations report failure by their result, and log it
// at DEBUG1. They must not be called while any LWLock is held, including the area's own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "extension/pg/error_boundary.hpp"
#include "extension/pg/huge_page_mapping.hpp"

namespace connotation::pg {

// An allocation, which is the same in every process. Zeroed memory is an invalid block.
struct SharedBlock {
  std::size_t chunk_index;
  std::size_t first_page;
  std::size_t bytes;

  [[nodiscard]] bool is_valid() const { return bytes > 0; }
};

struct AreaAnchor;

class SharedArea {
 public:
  // Holds the area's LWLock for a scope, which must not raise.
  class Lock {
   public:
    Lock(const SharedArea& area, LWLockMode mode) : lock_(area.lock_) {
      LWLockAcquire(lock_, mode);
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { LWLockRelease(lock_); }

   private:
    LWLock* lock_;
  };

  // Attaches for the life of the process, which must not do so twice or destroy the result. A new
  // area gets a zeroed root object of `root_bytes`. `name` must be a string literal that identifies
  // the layout of all data. Returns null on failure.
  static SharedArea* attach(const char* name, std::size_t root_bytes);

  // Returns the size of the file system that backs shared memory, or SIZE_MAX if it is unknown.
  static std::size_t get_system_capacity();

  [[nodiscard]] void* root() const { return root_; }

  // Returns an invalid block if the system has no memory, or if the chunks would total more than
  // `max_bytes`. A valid block is already mapped, and starts at a page boundary.
  SharedBlock allocate(std::size_t bytes, std::size_t max_bytes);

  void free(const SharedBlock& block);

  // Returns the address of `block` in this process, valid until the block is freed, or null.
  char* map(const SharedBlock& block);

  // Calls `is_ready` until it returns true: after each notify_all() in any process, and at least
  // every `poll_milliseconds`. Can be cancelled.
  void wait_until(const std::function<bool()>& is_ready, long poll_milliseconds);
  void notify_all();

 private:
  struct Chunk;
  struct ChunkTable;

  struct SegmentDetacher {
    void operator()(dsm_segment* segment) const { dsm_detach(segment); }
  };

  // A chunk in this process. An attached segment keeps its DSM slot after it is freed, for as long
  // as the backend is idle. So it is detached wherever there can be a second mapping.
  struct ChunkMapping {
    std::uint64_t generation = 0;
    char* address = nullptr;
    std::unique_ptr<dsm_segment, SegmentDetacher> segment = {};
    std::unique_ptr<HugePageMapping> huge_pages = {};
  };

  SharedBlock allocate_in_existing_chunk(std::size_t bytes, std::size_t max_bytes);
  SharedBlock allocate_in_new_chunk(std::size_t bytes, std::size_t max_bytes);
  void free_empty_chunks(bool keeps_spare);
  char* map_chunk(std::size_t chunk_index);
  void unmap_freed_chunks();
  static ChunkMapping create_mapping(dsm_segment* segment, std::size_t bytes);

  AreaAnchor* anchor_ = nullptr;
  LWLock* lock_ = nullptr;
  ChunkTable* table_ = nullptr;
  void* root_ = nullptr;
  std::vector<ChunkMapping> mappings_;  // by chunk index
};

}  // namespace connotation::pg
