#include "extension/pg/huge_page_mapping.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <new>
#include <string_view>

namespace connotation::pg {

HugePageMapping::~HugePageMapping() {
  if (reservation_ != nullptr) {
    munmap(reservation_, reservation_bytes_);
  }
}

#ifdef __linux__

namespace {

constexpr int kAdviceCollapse = 25;  // MADV_COLLAPSE, which older C libraries lack

// MADV_COLLAPSE itself would ignore an administrator's "never".
bool are_transparent_huge_pages_enabled() {
  std::array<char, 64> modes{};
  const int file = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return false;
  }
  const bool has_read = read(file, modes.data(), modes.size() - 1) > 0;
  close(file);
  return has_read && std::string_view(modes.data()).find("[never]") == std::string_view::npos;
}

}  // namespace

std::unique_ptr<HugePageMapping> HugePageMapping::create(char* address, std::size_t bytes) {
  std::unique_ptr<HugePageMapping> mapping(new (std::nothrow) HugePageMapping);
  if (mapping == nullptr) {
    return nullptr;
  }
  mapping->bytes_ = bytes;
  mapping->reservation_bytes_ = bytes + kHugePageBytes;
  void* const reservation =
      mmap(nullptr, mapping->reservation_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (reservation == MAP_FAILED) {
    return nullptr;
  }
  mapping->reservation_ = reservation;
  const std::size_t padding = (0 - reinterpret_cast<std::uintptr_t>(reservation)) % kHugePageBytes;
  mapping->address_ = static_cast<char*>(reservation) + padding;
  // With an old size of 0, mremap duplicates a shared mapping.
  if (mremap(address, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, mapping->address_) == MAP_FAILED) {
    return nullptr;
  }
  return mapping;
}

void HugePageMapping::collapse() const {
  if (bytes_ >= kHugePageBytes && are_transparent_huge_pages_enabled()) {
    madvise(address_, bytes_ - bytes_ % kHugePageBytes, kAdviceCollapse);
  }
}

#else

std::unique_ptr<HugePageMapping> HugePageMapping::create(char* /*address*/, std::size_t /*bytes*/) {
  return nullptr;
}

void HugePageMapping::collapse() const {}

#endif

}  // namespace connotation::pg
