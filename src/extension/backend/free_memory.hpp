// Returns freed memory to the operating system, so that an idle connection does not retain it.
#pragma once

#include <cstddef>

namespace connotation::backend {

// glibc by itself returns only the top of the heap. This takes time in proportion to the heap, so
// call it only after an operation that was large.
void release_free_memory();

// Records that the transaction has counted `bytes` of text. If their total is large, the end of the
// transaction calls release_free_memory().
void record_counted_bytes(std::size_t bytes);

void register_free_memory_callback();

}  // namespace connotation::backend
