// Finds, in one SIMD pass, the offsets at which a preprocessing rule may apply.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/common/pod_buffer.hpp"
#include "core/preprocess/triggers.hpp"

namespace connotation::preprocess {

// An aligned window of this many printable ASCII bytes starts with a candidate for Pass::email.
inline constexpr std::size_t kBase64WindowBytes = 32;

// The number of bytes at the end of a text that are searched for the name after a sign-off.
inline constexpr std::size_t kSignerBytes = 32;

// One bitmap for each pass, with one bit for each byte of a text.
class Candidates {
 public:
  static constexpr std::size_t kBlockBytes = 64;
  using BlockMasks = std::array<std::uint64_t, kPassCount>;

  // The bit of summary_ for may_end_with_name().
  static constexpr unsigned kNameBit = 1U << kPassCount;

  enum class InstructionSet : std::uint8_t { portable, ssse3, avx2 };

  // Replaces the candidates with those of `text`. The result does not depend on
  // `max_instruction_set`, which is for tests.
  void scan(std::string_view text, InstructionSet max_instruction_set = InstructionSet::avx2) {
    const std::size_t block_count = (text.size() + kBlockBytes - 1) / kBlockBytes;
    blocks_.clear();
    summary_ = fill_blocks(text, blocks_.reserve_tail(block_count), max_instruction_set);
    blocks_.resize(block_count);
  }

  [[nodiscard]] bool empty() const { return summary_ == 0; }

  [[nodiscard]] bool has_any(Pass pass) const {
    return (summary_ >> static_cast<unsigned>(pass) & 1) != 0;
  }

  // Whether a comma precedes a capital letter near the end, as in "Thanks, Jo".
  [[nodiscard]] bool may_end_with_name() const { return (summary_ & kNameBit) != 0; }

  // Returns the first candidate of `pass` from `offset` on, or std::string_view::npos.
  [[nodiscard]] std::size_t find_next(Pass pass, std::size_t offset) const {
    std::uint64_t remaining = ~std::uint64_t{0} << offset % kBlockBytes;
    for (std::size_t block = offset / kBlockBytes; block < blocks_.size(); ++block) {
      remaining &= blocks_.data()[block][static_cast<std::size_t>(pass)];
      if (remaining != 0) {
        return block * kBlockBytes + static_cast<std::size_t>(std::countr_zero(remaining));
      }
      remaining = ~std::uint64_t{0};
    }
    return std::string_view::npos;
  }

 private:
  static unsigned fill_blocks(std::string_view text, BlockMasks* blocks,
                              InstructionSet max_instruction_set);

  PodBuffer<BlockMasks> blocks_;
  unsigned summary_ = 0;  // bit i is set if pass i has a candidate
};

}  // namespace connotation::preprocess
