// Huge pages for a segment of dynamic shared memory, on Linux 6.1 and later.
//
// Most probes of a large hash table miss the TLB unless it has huge pages. The kernel does not give
// them to /dev/shm by default, but MADV_COLLAPSE creates them on request. It needs addresses that
// are aligned like their offsets in the file, which those of a DSM segment are not. So this maps
// the same memory a second time, at such an address.
#pragma once

#include <cstddef>
#include <memory>

namespace connotation::pg {

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

class HugePageMapping {
 public:
  // Maps the segment of `bytes` at `address`. The result outlives the first mapping. Returns null
  // on failure, and does not throw.
  static std::unique_ptr<HugePageMapping> create(char* address, std::size_t bytes);

  HugePageMapping() = default;
  HugePageMapping(const HugePageMapping&) = delete;
  HugePageMapping& operator=(const HugePageMapping&) = delete;
  ~HugePageMapping();

  [[nodiscard]] char* address() const { return address_; }

  // Moves the memory to huge pages, for every process with such a mapping. Ignores a failure.
  void collapse() const;

 private:
  void* reservation_ = nullptr;
  std::size_t reservation_bytes_ = 0;
  char* address_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace connotation::pg
