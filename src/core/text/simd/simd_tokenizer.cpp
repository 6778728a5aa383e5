// The tokenizer makes two passes:
//
// 1. fold_ascii() copies the text to the TokenBuffer, lowercasing ASCII and replacing separators
//    with spaces. Byte offsets are preserved.
// 2. BlockTokenizer reads that copy in 64-byte blocks, each starting at a chunk boundary. It
//    computes token boundary masks (ascii_block.hpp, or utf8_block.hpp if there are non-ASCII
//    bytes) and emits one token per set bit.
//
// A chunk that is longer than a block, or has a code point outside the fast path, goes to ICU
// through the word break cache, which appends its folded bytes after the copy.
#include "core/text/simd/simd_tokenizer.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/pod_buffer.hpp"
#include "core/common/utf.hpp"
#include "core/text/char_properties.hpp"
#include "core/text/emoticon.hpp"
#include "core/text/simd/ascii_block.hpp"
#include "core/text/simd/utf8_block.hpp"
#include "core/text/token.hpp"
#include "core/text/word_break_cache.hpp"

namespace connotation {
namespace {

using ascii::find_end_of_set_bits;
using ascii::find_first_set;
using ascii::kBlockBytes;
using ascii::make_low_mask;
using ascii::Mask;

// Spaces before the folded text in TokenBuffer::bytes. kBlockBytes spaces follow the text.
constexpr std::size_t kLeadingSpaces = 1;

constexpr auto kTokenTypeByFirstByte = [] {
  std::array<TokenType, 256> types{};
  for (std::size_t byte = 0; byte < types.size(); ++byte) {
    const bool word =
        (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '_' || byte >= 0x80;
    const bool end = byte == '.' || byte == '!' || byte == '?';
    types[byte] = word ? TokenType::word : end ? TokenType::sentence_end : TokenType::punctuation;
  }
  return types;
}();

template <typename Simd>
[[gnu::always_inline]] inline void fold_ascii(std::string_view text, CaseMapping case_mapping,
                                              PodBuffer<char>& bytes) {
  constexpr std::size_t kVectorBytes = ascii::kVectorBytes<Simd>;
  char* out = bytes.reserve_tail(kLeadingSpaces + text.size() + kBlockBytes);
  std::memset(out, ' ', kLeadingSpaces);
  out += kLeadingSpaces;
  if (text.size() < kVectorBytes) {
    std::array<char, kVectorBytes> padded{};
    text.copy(padded.data(), text.size());
    ascii::fold_vector<Simd>(padded.data(), case_mapping, out);
  } else {
    const std::size_t last = text.size() - kVectorBytes;
    for (std::size_t position = 0; position < last;) {
      if (position > 0) {
        check_interrupt();
      }
      for (const std::size_t end = std::min(last, position + kMaxSliceBytes); position < end;
           position += kVectorBytes) {
        ascii::fold_vector<Simd>(text.data() + position, case_mapping, out + position);
      }
    }
    ascii::fold_vector<Simd>(text.data() + last, case_mapping, out + last);
  }
  std::memset(out + text.size(), ' ', kBlockBytes);
  bytes.resize(kLeadingSpaces + text.size() + kBlockBytes);
}

class BlockTokenizer {
 public:
  BlockTokenizer(std::string_view text, CaseMapping case_mapping, TokenBuffer& buffer)
      : text_(text), case_mapping_(case_mapping), buffer_(buffer) {}

  // Tokenizes the chunks that are entirely in the block at `position`, or else the one long chunk
  // that starts there. Returns the position of the next block.
  template <typename Simd>
  [[gnu::always_inline]] std::size_t tokenize_block(std::size_t position) {
    ascii::ByteClassMasks classes = ascii::classify_bytes<Simd>(get_folded(position));
    if (classes.spaces == 0) [[unlikely]] {
      const std::size_t end = find_space(position + kBlockBytes);
      tokenize_chunk_with_icu(position, end);
      return end + 1;
    }
    const std::size_t size = find_end_of_set_bits(classes.spaces);
    Mask remaining = make_low_mask(size - 1);
    const ascii::TokenBoundaryMasks boundaries =
        (classes.non_ascii & remaining) == 0
            ? ascii::find_token_boundaries(classes)
            : find_utf8_token_boundaries(get_folded(position), classes, remaining,
                                         classes.non_ascii);
    while ((classes.non_ascii & remaining) != 0) {
      const std::size_t first = find_first_set(classes.non_ascii & remaining);
      const std::size_t begin = find_end_of_set_bits(classes.spaces & make_low_mask(first));
      const std::size_t end = first + find_first_set(classes.spaces >> first);
      emit_tokens(position, boundaries, remaining & make_low_mask(begin));
      tokenize_chunk_with_icu(position + begin, position + end);
      remaining &= ~make_low_mask(end);
    }
    emit_tokens(position, boundaries, remaining);
    return position + size;
  }

 private:
  [[nodiscard]] char* get_folded(std::size_t position) const {
    return buffer_.bytes.data() + kLeadingSpaces + position;
  }

  // Always succeeds, because spaces follow the text.
  [[nodiscard]] std::size_t find_space(std::size_t position) const {
    const std::string_view padded_text(get_folded(0), text_.size() + kBlockBytes);
    return padded_text.find(' ', position);
  }

  [[gnu::noinline]] void tokenize_chunk_with_icu(std::size_t begin, std::size_t end) {
    tokenize_chunk_cached(text_.substr(begin, end - begin), case_mapping_, buffer_);
  }

  // Appends the tokens that start in `range`, a mask over the block at `position`.
  [[gnu::always_inline]] void emit_tokens(std::size_t position,
                                          const ascii::TokenBoundaryMasks& boundaries, Mask range) {
    const char* bytes = get_folded(position);
    const std::size_t first_token = buffer_.tokens.size();
    Token* const tokens = buffer_.tokens.reserve_tail(kBlockBytes);
    Token* token = tokens;
    for (Mask starts = boundaries.starts & range, ends = boundaries.ends & (range << 1);
         starts != 0; starts &= starts - 1, ends &= ends - 1, ++token) {
      const std::size_t first = find_first_set(starts);
      token->offset = static_cast<std::uint32_t>(kLeadingSpaces + position + first);
      token->size = static_cast<std::uint8_t>(find_first_set(ends) - first);
      token->type = kTokenTypeByFirstByte[static_cast<unsigned char>(bytes[first])];
    }
    buffer_.tokens.resize(first_token + static_cast<std::size_t>(token - tokens));
    for (Mask needs_recheck = boundaries.needs_recheck & range; needs_recheck != 0;
         needs_recheck &= needs_recheck - 1) {
      const char* text = bytes + find_first_set(needs_recheck);
      if (*text == '_' || !U8_IS_SINGLE(*text) || match_emoticon(text) > 0) {
        fix_ambiguous_tokens(first_token);
        break;
      }
    }
  }

  // Handles what the masks cannot express, for tokens from index `first_token` on: the types of
  // non-ASCII symbols, runs of underscores, and emoticons.
  [[gnu::noinline]] void fix_ambiguous_tokens(std::size_t first_token) {
    for (Token& token : buffer_.tokens.from(first_token)) {
      const std::string_view text = buffer_.text(token);
      if (!U8_IS_SINGLE(text.front())) {
        token.type = get_char_properties(decode_at(text, 0)).type;
      } else if (text.find_first_not_of('_') == std::string_view::npos) {
        token.size = 1;
        token.type = TokenType::punctuation;
      }
    }
    merge_emoticon_tokens(buffer_, first_token);
  }

  std::string_view text_;
  CaseMapping case_mapping_;
  TokenBuffer& buffer_;
};

template <typename Simd>
[[gnu::always_inline]] inline void tokenize_blocks(std::string_view text, CaseMapping case_mapping,
                                                   TokenBuffer& buffer) {
  CONNOTATION_ASSERT(buffer.bytes.size() == 0 && buffer.tokens.size() == 0);
  fold_ascii<Simd>(text, case_mapping, buffer.bytes);
  BlockTokenizer tokenizer(text, case_mapping, buffer);
  for (std::size_t position = 0, last_check = 0; position < text.size();
       position = tokenizer.tokenize_block<Simd>(position)) {
    if (position - last_check >= kMaxSliceBytes) [[unlikely]] {
      check_interrupt();
      last_check = position;
    }
  }
}

#ifdef __x86_64__
[[gnu::target("avx2,bmi,bmi2")]] void tokenize_avx2(std::string_view text, CaseMapping case_mapping,
                                                    TokenBuffer& buffer) {
  tokenize_blocks<ascii::Simd256>(text, case_mapping, buffer);
}
#endif

}  // namespace

[[gnu::noinline]] void tokenize_simd128(std::string_view text, CaseMapping case_mapping,
                                        TokenBuffer& buffer) {
  tokenize_blocks<ascii::Simd128>(text, case_mapping, buffer);
}

void tokenize_simd(std::string_view text, CaseMapping case_mapping, TokenBuffer& buffer) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("bmi2")) {
    tokenize_avx2(text, case_mapping, buffer);
    return;
  }
#endif
  tokenize_simd128(text, case_mapping, buffer);
}

}  // namespace connotation
