#include "core/text/word_break_cache.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "core/common/assert.hpp"
#include "core/common/hash.hpp"
#include "core/text/icu_tokenizer.hpp"
#include "core/text/token.hpp"

namespace connotation {
namespace {

constexpr std::size_t kMaxChunkBytes = 128;
constexpr std::size_t kSlotCount = std::size_t{1} << 18;
constexpr std::size_t kArenaBytes = std::size_t{3} << 20;

// A record consists of this header, the chunk, its folded bytes, and one byte each for the offset,
// size and type of every token.
struct RecordHeader {
  CaseMapping case_mapping;
  std::uint8_t chunk_size;
  std::uint8_t folded_size;
  std::uint8_t token_count;
};

constexpr std::size_t kBytesPerToken = 3;

struct Slot {
  std::uint32_t start : 22;  // arena offset of the record's chunk; 0 if the slot is empty
  std::uint32_t tag : 10;    // high hash bits, so that a miss rarely reads the record
};
static_assert(kArenaBytes < 1 << 22);

std::uint32_t get_tag(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 54); }

// A direct-mapped index over an append-only arena of records. When the arena is full, all records
// are evicted at once.
class WordBreakCache {
 public:
  // On a hit, appends the cached bytes and tokens to `buffer` and returns true.
  bool lookup(std::uint64_t hash, std::string_view chunk, CaseMapping case_mapping,
              TokenBuffer& buffer) const {
    const Slot slot = slots_[hash % kSlotCount];
    if (slot.start == 0 || slot.tag != get_tag(hash)) {
      return false;
    }
    const char* record = &arena_[slot.start];
    RecordHeader header{};
    std::memcpy(&header, record - sizeof header, sizeof header);
    if (header.case_mapping != case_mapping ||
        std::string_view(record, header.chunk_size) != chunk) {
      return false;
    }
    record += header.chunk_size;
    const std::size_t offset = buffer.bytes.size();
    buffer.bytes.append({record, header.folded_size});
    record += header.folded_size;
    for (std::size_t remaining = header.token_count; remaining > 0;
         --remaining, record += kBytesPerToken) {
      buffer.add(offset + static_cast<std::uint8_t>(record[0]),
                 static_cast<std::uint8_t>(record[1]), static_cast<TokenType>(record[2]));
    }
    return true;
  }

  // `offset` is the offset of `folded` in its TokenBuffer.
  void insert(std::uint64_t hash, std::string_view chunk, CaseMapping case_mapping,
              std::span<const char> folded, std::size_t offset, std::span<const Token> tokens) {
    CONNOTATION_ASSERT(chunk.size() <= kMaxChunkBytes);
    if (folded.size() > UCHAR_MAX) {
      return;
    }
    const std::size_t size =
        sizeof(RecordHeader) + chunk.size() + folded.size() + kBytesPerToken * tokens.size();
    if (size > arena_.size() - used_bytes_) {
      slots_.fill({});
      used_bytes_ = 0;
    }
    const RecordHeader header{case_mapping, static_cast<std::uint8_t>(chunk.size()),
                              static_cast<std::uint8_t>(folded.size()),
                              static_cast<std::uint8_t>(tokens.size())};
    std::memcpy(&arena_[used_bytes_], &header, sizeof header);
    const auto start = static_cast<std::uint32_t>(used_bytes_ + sizeof header);
    slots_[hash % kSlotCount] = {start, get_tag(hash)};
    char* out = std::copy(chunk.begin(), chunk.end(), &arena_[start]);
    out = std::copy(folded.begin(), folded.end(), out);
    for (const Token& token : tokens) {
      *out++ = static_cast<char>(token.offset - offset);
      *out++ = static_cast<char>(token.size);
      *out++ = static_cast<char>(token.type);
    }
    used_bytes_ += size;
  }

 private:
  std::array<Slot, kSlotCount> slots_{};
  std::array<char, kArenaBytes> arena_{};
  std::size_t used_bytes_ = 0;
};

// Zero-initialized, so only the memory pages in use are resident.
constinit WordBreakCache cache;

}  // namespace

void tokenize_chunk_cached(std::string_view chunk, CaseMapping case_mapping, TokenBuffer& buffer) {
  if (chunk.size() > kMaxChunkBytes) {
    tokenize_icu(chunk, case_mapping, buffer);
    return;
  }
  const std::uint64_t hash = hash_bytes(chunk) + static_cast<std::uint64_t>(case_mapping);
  if (cache.lookup(hash, chunk, case_mapping, buffer)) {
    return;
  }
  const std::size_t offset = buffer.bytes.size();
  const std::size_t first_token = buffer.tokens.size();
  tokenize_icu(chunk, case_mapping, buffer);
  cache.insert(hash, chunk, case_mapping, buffer.bytes.from(offset), offset,
               buffer.tokens.from(first_token));
}

}  // namespace connotation
