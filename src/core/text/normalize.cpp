// Equivalent to ICU's NFKC_Casefold (UAX #15), apart from the exceptions listed at fold_text().
// Most code points are folded with one table lookup; ICU is called only for the combining character
// sequences that normalization may change.
#include "core/text/normalize.hpp"

#include <unicode/unorm2.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/utf.hpp"
#include "core/text/char_properties.hpp"
#include "core/text/icu_memory.hpp"
#include "core/text/token.hpp"

namespace connotation {
namespace {

constexpr UChar32 kZeroWidthJoiner = 0x200d;
constexpr UChar32 kDotAbove = 0x0307;
constexpr UChar32 kBlackFlag = 0x1f3f4;

// Canonical reordering takes quadratic time. No language needs a longer combining character
// sequence (UAX #15, section 13, Stream-Safe Text Format).
constexpr std::size_t kMaxSequenceUnits = 32;

// Unicode guarantees that NFKC expands a code unit to at most this many.
constexpr std::size_t kMaxExpansion = 18;

bool is_tag(UChar32 code_point) { return code_point >= 0xe0020 && code_point <= 0xe007f; }

// Thai and Lao AM. NFKC decomposes it, after which ICU's dictionaries match no word that has it.
bool is_vowel_am(UChar32 code_point) { return code_point == 0x0e33 || code_point == 0x0eb3; }

// Normalizes one combining character sequence at a time. Most consist of a stable starter and at
// most one stable combining mark, and are copied unchanged.
class Normalizer {
 public:
  // `out` must have capacity for kMaxExpansion units per unit added.
  explicit Normalizer(char16_t* out) : begin_(out), sequence_(out), end_(out) {}

  void add_simple(char16_t starter) {
    finish_sequence();
    *end_++ = starter;
  }

  void add(UChar32 code_point, CharProperties properties) {
    if (properties.starter || end_ - sequence_ >= std::ptrdiff_t{kMaxSequenceUnits}) {
      finish_sequence();
    }
    stable_ = stable_ && properties.stable &&
              (properties.starter || (end_ - sequence_ == 1 && begins_with_starter()));
    append(code_point);
  }

  void add_verbatim(UChar32 code_point) {
    finish_sequence();
    append(code_point);
    finish_sequence();
  }

  // Returns the last normalized code point, or 0 if there is none.
  UChar32 get_last_code_point() {
    const std::u16string_view text(begin_, finish_sequence());
    return text.empty() ? 0 : decode_at(text, text.size() - (U16_IS_TRAIL(text.back()) ? 2 : 1));
  }

  // Normalizes the current sequence if necessary, and returns the end of the output.
  char16_t* finish_sequence() {
    if (!stable_) [[unlikely]] {
      end_ = normalize_sequence(sequence_, end_);
      stable_ = true;
    }
    return sequence_ = end_;
  }

 private:
  [[nodiscard]] bool begins_with_starter() const { return get_char_properties(*sequence_).starter; }

  void append(UChar32 code_point) {
    std::size_t size = 0;
    U16_APPEND_UNSAFE(end_, size, code_point);
    end_ += size;
  }

  static char16_t* normalize_sequence(char16_t* sequence, const char16_t* end) {
    // An inert code point is a starter, so it can only be the first.
    if (const UChar32 first = decode_at(std::u16string_view(sequence, end - sequence), 0);
        is_normalization_inert(first)) {
      sequence += U16_LENGTH(first);
    }
    std::array<char16_t, (kMaxSequenceUnits + 1) * kMaxExpansion> normalized;
    UErrorCode status = U_ZERO_ERROR;
    const std::int32_t size = call_icu([&] {
      return unorm2_normalize(get_nfkc_casefold_normalizer(), sequence,
                              static_cast<std::int32_t>(end - sequence), normalized.data(),
                              to_icu_length(normalized.size()), &status);
    });
    check_icu_status(status);
    return std::replace_copy_if(normalized.data(), normalized.data() + size, sequence,
                                is_apostrophe, u'\'');
  }

  char16_t* begin_;
  char16_t* sequence_;
  char16_t* end_;
  bool stable_ = true;
};

// Whether `code_point` is a joiner or a tag inside an emoji sequence (UTS #51). Folding would
// otherwise remove it as default-ignorable.
inline bool binds_emoji(UChar32 code_point, std::string_view rest, Normalizer& normalizer) {
  if (code_point == kZeroWidthJoiner) {
    return !rest.empty() && get_char_properties(decode_at(rest, 0)).type == TokenType::emoji &&
           get_char_properties(normalizer.get_last_code_point()).type == TokenType::emoji;
  }
  return is_tag(code_point) && (normalizer.get_last_code_point() == kBlackFlag ||
                                is_tag(normalizer.get_last_code_point()));
}

// Applies the Turkic mappings of I and İ. Advances `position` past a combining dot above after I.
UChar32 to_turkic_lowercase(UChar32 code_point, std::string_view text, std::size_t& position) {
  if (code_point != 'I') {
    return code_point == u'İ' ? 'i' : code_point;
  }
  if (position < text.size() && decode_at(text, position) == kDotAbove) {
    position += U8_LENGTH(kDotAbove);
    return 'i';
  }
  return u'ı';
}

}  // namespace

bool may_bind_emoji(UChar32 code_point) {
  return code_point == kZeroWidthJoiner || is_tag(code_point);
}

std::string_view get_first_slice(std::string_view text) {
  if (text.size() <= kMaxSliceBytes) {
    return text;
  }
  for (std::size_t end = kMaxSliceBytes; end > 0; --end) {
    if (is_separator(text[end])) {
      return text.substr(0, end);
    }
  }
  std::size_t end = find_code_point_start(text, kMaxSliceBytes);
  for (std::size_t step = 0; step < kMaxSequenceUnits; ++step) {
    const std::size_t previous = find_code_point_start(text, end - 1);
    if (get_char_properties(decode_at(text, end)).starter &&
        decode_at(text, previous) != kZeroWidthJoiner) {
      break;
    }
    end = previous;
  }
  return text.substr(0, end);
}

void append_folded(std::string_view slice, CaseMapping case_mapping, PodBuffer<char16_t>& folded) {
  CONNOTATION_ASSERT(slice.size() <= kMaxSliceBytes);
  Normalizer normalizer(folded.reserve_tail(kMaxExpansion * slice.size()));
  for (std::size_t position = 0; position < slice.size();) {
    UChar32 code_point = decode_next(slice, position);
    if (case_mapping == CaseMapping::turkic) {
      code_point = to_turkic_lowercase(code_point, slice, position);
    }
    if (const CharProperties properties = get_char_properties(code_point);
        properties.simple_folding != 0) {
      normalizer.add_simple(properties.simple_folding);
    } else if (is_vowel_am(code_point) ||
               binds_emoji(code_point, slice.substr(position), normalizer)) {
      normalizer.add_verbatim(code_point);
    } else {
      normalizer.add(code_point, properties);
    }
  }
  folded.resize(static_cast<std::size_t>(normalizer.finish_sequence() - folded.data()));
}

std::string fold_text(std::string_view text, CaseMapping case_mapping) {
  std::string result;
  PodBuffer<char16_t> folded;
  while (!text.empty()) {
    const std::string_view slice = get_first_slice(text);
    text.remove_prefix(slice.size());
    folded.clear();
    append_folded(slice, case_mapping, folded);
    result += to_utf8({folded.data(), folded.size()});
    if (!text.empty()) {
      check_interrupt();
    }
  }
  return result;
}

std::string_view trim(std::string_view text) {
  std::size_t begin = text.size();
  std::size_t end = text.size();
  for (std::size_t position = 0, step = 0; position < text.size(); check_interrupt_at(step++)) {
    const std::size_t start = position;
    const UChar32 code_point = decode_next(text, position);
    if ((code_point > ' ' && code_point <= '~') || !get_char_properties(code_point).is_blank) {
      begin = std::min(begin, start);
      end = position;
    }
  }
  return text.substr(begin, end - begin);
}

std::string normalize_name(std::string_view text) {
  return fold_text(trim(text), CaseMapping::standard);
}

}  // namespace connotation
