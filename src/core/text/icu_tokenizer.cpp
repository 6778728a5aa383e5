// The input is processed in slices of at most kMaxSliceBytes, which bounds memory use and the time
// between interrupt checks. Each slice is case-folded to UTF-16, split by ICU's word break iterator
// and appended to the TokenBuffer as UTF-8. If a slice does not end at a separator, its last
// kContextUnits are carried over to the next slice, because their boundaries may still change.
#include "core/text/icu_tokenizer.hpp"

#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/common/error.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/pod_buffer.hpp"
#include "core/common/ranges.hpp"
#include "core/common/utf.hpp"
#include "core/text/char_classes.hpp"
#include "core/text/char_properties.hpp"
#include "core/text/emoticon.hpp"
#include "core/text/icu_memory.hpp"
#include "core/text/token.hpp"

namespace connotation {
namespace {

// A word boundary within this many UTF-16 units of the end of a slice may depend on the next slice.
constexpr std::size_t kContextUnits = 32;

constexpr std::string_view kKeycap = "\u20e3";

// For each of ICU's dictionaries, a text that it splits into several words.
struct DictionarySample {
  UScriptCode script;
  const char* language;
  std::u16string_view text;
};
constexpr auto kDictionarySamples = std::to_array<DictionarySample>({
    {USCRIPT_HAN, "Chinese and Japanese", u"服务很好"},
    {USCRIPT_THAI, "Thai", u"อาหารอร่อยมาก"},
    {USCRIPT_LAO, "Lao", u"ສະບາຍດີຂອບໃຈ"},
    {USCRIPT_KHMER, "Khmer", u"ខ្ញុំស្រឡាញ់អ្នក"},
    {USCRIPT_MYANMAR, "Burmese", u"ကျေးဇူးတင်ပါတယ်"},
});

using DictionaryMask = unsigned;  // bit i represents kDictionarySamples[i]

struct DictionaryInfo {
  std::uint8_t mask;

  [[nodiscard]] bool is_computed() const { return mask != 0; }
};

// The first dictionary also serves kana, and the marks that have no script.
DictionaryInfo find_dictionary(UChar32 code_point) {
  const auto script = static_cast<UScriptCode>(u_getIntPropertyValue(code_point, UCHAR_SCRIPT));
  const auto* const sample = ranges::find(kDictionarySamples, script, &DictionarySample::script);
  return {static_cast<std::uint8_t>(
      sample == kDictionarySamples.end() ? 1 : 1 << (sample - kDictionarySamples.begin()))};
}

// Whether a dictionary character may be part of a longer segment. ICU uses no dictionary for one
// that stands alone, as in an emoticon, and loading one takes milliseconds.
bool has_dictionary_run(std::u16string_view text) {
  const auto is_delimiter = [&](std::size_t index) {
    return index >= text.size() || text[index] == '\n' ||
           (!U16_IS_SURROGATE(text[index]) &&
            get_word_break_class(text[index]) == WordBreakClass::other);
  };
  for (std::size_t position = 0; position < text.size();) {
    const std::size_t index = position;
    if (get_char_properties(decode_next(text, position)).is_dictionary &&
        !(is_delimiter(index - 1) && is_delimiter(index + 1))) {
      return true;
    }
  }
  return false;
}

// ICU's word break iterator. Opening it takes about a millisecond, so it is opened on first use and
// kept.
class WordBreaker {
 public:
  // Returns the end of each word or other segment of `text`. The result is valid until the next
  // call.
  std::span<const std::uint32_t> find_boundaries(std::u16string_view text,
                                                 DictionaryMask dictionaries) {
    try {
      if ((dictionaries & ~loaded_dictionaries_) != 0 && has_dictionary_run(text)) [[unlikely]] {
        load_dictionaries(dictionaries & ~loaded_dictionaries_);
      }
      return run_iterator(text);
    } catch (...) {
      // An iterator remembers that a dictionary failed to load, and does not try again.
      iterator_.adoptInstead(nullptr);
      loaded_dictionaries_ = 0;
      throw;
    }
  }

 private:
  std::span<const std::uint32_t> run_iterator(std::u16string_view text) {
    std::uint32_t* const boundaries = boundaries_.reserve_tail(text.size());
    std::size_t count = 0;
    call_icu([&] {
      UErrorCode status = U_ZERO_ERROR;
      if (iterator_.isNull()) {
        iterator_.adoptInstead(ubrk_open(UBRK_WORD, "", nullptr, 0, &status));
        check_icu_status(status);
      }
      ubrk_setText(iterator_.getAlias(), text.data(), to_icu_length(text.size()), &status);
      check_icu_status(status);
      for (std::int32_t end = 0; (end = ubrk_next(iterator_.getAlias())) != UBRK_DONE;) {
        boundaries[count++] = static_cast<std::uint32_t>(end);
      }
    });
    return {boundaries, count};
  }

  // Left to itself, ICU loads a dictionary when it first meets a letter of its script, and reports
  // no failure. Until then it also splits differently around U+30FC, which has no script.
  void load_dictionaries(DictionaryMask dictionaries) {
    for (std::size_t i = 0; i < kDictionarySamples.size(); ++i) {
      const DictionarySample& sample = kDictionarySamples[i];
      if ((dictionaries >> i & 1) != 0 && run_iterator(sample.text).size() < 2) {
        throw Error(ErrorCode::wrong_state,
                    std::string("ICU could not load its dictionary for ") + sample.language,
                    "Reconnect. If the error persists, install an ICU that has its full data.");
      }
    }
    loaded_dictionaries_ |= dictionaries;
  }

  icu::LocalUBreakIteratorPointer iterator_;
  DictionaryMask loaded_dictionaries_ = 0;
  PodBuffer<std::uint32_t> boundaries_;
};

// Returns the code point that ICU receives instead of `code_point`; it has the same UTF-16 length.
// ICU versions disagree on whether @ and : can be part of a word, but # never is. Separators become
// line feeds, because combining marks attach to a space but not to a line feed.
UChar32 substitute_for_icu(UChar32 code_point, CharProperties properties) {
  if (properties.needs_substitute) [[unlikely]] {
    return get_word_break_substitute(code_point);
  }
  return code_point == '@' || code_point == ':' ? '#' : code_point <= ' ' ? '\n' : code_point;
}

// Converts the byte ranges between word boundaries to tokens.
class TokenEmitter {
 public:
  explicit TokenEmitter(TokenBuffer& buffer) : buffer_(buffer) {}

  void emit(std::size_t offset, std::size_t size) {
    const std::string_view text(buffer_.bytes.data() + offset, size);
    const UChar32 previous_punctuation = std::exchange(last_punctuation_, 0);
    // The token starts at the first code point that is neither blank nor a combining mark.
    for (std::size_t start = 0, position = 0; position < size; start = position) {
      const UChar32 code_point = decode_next(text, position);
      const CharProperties properties = get_char_properties(code_point);
      if (properties.is_blank || properties.is_combining_mark) {
        continue;
      }
      const TokenType type = get_token_type(text.substr(start), properties.type);
      if (type < TokenType::punctuation) {
        buffer_.add(offset + start, truncate_utf8(text.substr(start), kMaxTokenBytes).size(), type);
        return;
      }
      last_punctuation_ = code_point;
      if (code_point != previous_punctuation || start > 0) {
        buffer_.add(offset + start, position - start, type);
      }
      return;
    }
  }

 private:
  static TokenType get_token_type(std::string_view text, TokenType first_type) {
    if (text.size() == 1 + kKeycap.size() && text.ends_with(kKeycap)) {
      return TokenType::emoji;
    }
    // A word may start with underscores.
    for (std::size_t position = 0;
         first_type == TokenType::punctuation && position < text.size();) {
      if (get_char_properties(decode_next(text, position)).type == TokenType::word) {
        return TokenType::word;
      }
    }
    return first_type;
  }

  TokenBuffer& buffer_;
  UChar32 last_punctuation_ = 0;  // of the previous range, or 0; repeats emit no token
};

// Tokenizes consecutive slices of one text.
class IcuTokenizer {
 public:
  void reset() {
    folded_.clear();
    emitted_units_ = 0;
  }

  // `continues` is true if the next slice follows with no separator in between.
  void add_slice(std::string_view slice, bool continues, CaseMapping case_mapping,
                 TokenBuffer& buffer) {
    append_folded(slice, case_mapping, folded_);
    const std::size_t first_token = buffer.tokens.size();
    encode_utf8(buffer.bytes);
    const std::span<char16_t> carry_over = folded_.from(emit_tokens(continues, buffer));
    std::memmove(folded_.data(), carry_over.data(), carry_over.size_bytes());
    folded_.resize(carry_over.size());
    merge_emoticon_tokens(buffer, first_token);
  }

 private:
  // Appends folded_ to `bytes` as UTF-8, with a space on each side, and sets icu_input_,
  // offsets_ and dictionaries_.
  void encode_utf8(PodBuffer<char>& bytes) {
    const std::u16string_view folded(folded_.data(), folded_.size());
    char16_t* icu_input = icu_input_.reserve_tail(folded.size());
    std::uint32_t* offsets = offsets_.reserve_tail(folded.size() + 1);
    bytes.reserve_tail(kMaxUtf8BytesPerUtf16Unit * folded.size() + 2);
    char* out = bytes.data();
    std::size_t size = bytes.size();
    out[size++] = ' ';
    DictionaryMask dictionaries = 0;
    for (std::size_t position = 0; position < folded.size();) {
      std::size_t icu_position = position;
      offsets[position] = static_cast<std::uint32_t>(size);
      const UChar32 code_point = decode_next(folded, position);
      U8_APPEND_UNSAFE(out, size, code_point);
      const CharProperties properties = get_char_properties(code_point);
      const UChar32 substitute = substitute_for_icu(code_point, properties);
      U16_APPEND_UNSAFE(icu_input, icu_position, substitute);
      dictionaries |= properties.is_dictionary ? get_cached<find_dictionary>(code_point).mask : 0;
    }
    offsets[folded.size()] = static_cast<std::uint32_t>(size);
    out[size++] = ' ';
    bytes.resize(size);
    dictionaries_ = dictionaries;
  }

  // Appends the tokens of folded_ to `buffer`. Returns the index of the first unit to carry over.
  std::size_t emit_tokens(bool continues, TokenBuffer& buffer) {
    const std::size_t size = folded_.size();
    TokenEmitter emitter(buffer);
    const std::uint32_t* offsets = offsets_.data();
    const std::size_t emitted_units = std::exchange(emitted_units_, 0);
    std::size_t next_begin = 0;
    for (const std::size_t end :
         word_breaker_.find_boundaries({icu_input_.data(), size}, dictionaries_)) {
      const std::size_t begin = std::exchange(next_begin, end);
      const bool needs_context = continues && end + kContextUnits > size;
      if (needs_context && end - begin <= kMaxTokenBytes) {
        emitted_units_ = emitted_units - std::min(emitted_units, begin);
        return begin;
      }
      if (begin >= emitted_units) {
        emitter.emit(offsets[begin], offsets[end] - offsets[begin]);
      }
      if (needs_context) {
        // The word already exceeds kMaxTokenBytes. Carry over only enough context to skip its
        // remainder.
        emitted_units_ =
            kContextUnits + (U16_IS_TRAIL(folded_.data()[end - kContextUnits]) ? 1 : 0);
        return end - emitted_units_;
      }
    }
    return size;
  }

  WordBreaker word_breaker_;
  PodBuffer<char16_t> folded_;
  PodBuffer<char16_t> icu_input_;     // folded_ after substitute_for_icu()
  PodBuffer<std::uint32_t> offsets_;  // offset in TokenBuffer::bytes of each code point
  std::size_t emitted_units_ = 0;     // carried-over units that are already part of a token
  DictionaryMask dictionaries_ = 0;   // those that folded_ needs
};

}  // namespace

void tokenize_icu(std::string_view text, CaseMapping case_mapping, TokenBuffer& buffer) {
  static IcuTokenizer& tokenizer = *new IcuTokenizer;
  tokenizer.reset();
  for (std::size_t step = 0; !text.empty(); ++step) {
    // Skipping separators makes the slice boundaries independent of the preceding text.
    if (is_separator(text.front())) {
      text.remove_prefix(1);
      check_interrupt_at(step);
      continue;
    }
    const std::string_view slice = get_first_slice(text);
    text.remove_prefix(slice.size());
    tokenizer.add_slice(slice, !text.empty() && !is_separator(text.front()), case_mapping, buffer);
    if (!text.empty()) {
      check_interrupt();
    }
  }
}

}  // namespace connotation
