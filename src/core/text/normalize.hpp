// NFKC case folding and trimming.
#pragma once

#include <unicode/umachine.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "core/common/pod_buffer.hpp"

namespace connotation {

// Returns `text` without leading and trailing whitespace, control and default-ignorable characters.
std::string_view trim(std::string_view text);

// Returns `text` trimmed and case-folded, the form in which labels and names are compared.
std::string normalize_name(std::string_view text);

// Whether `byte` is a space or a C0 control character. No token contains a separator, and tokens on
// one side of it do not depend on the other side. The text between two separators is a "chunk".
constexpr bool is_separator(char byte) { return static_cast<unsigned char>(byte) <= ' '; }

// Turkish and Azeri map I to ı and İ to i.
enum class CaseMapping : bool { standard, turkic };

// Returns `text` as it appears in tokens: `case_mapping` is applied, then NFKC case folding, and
// all apostrophes become U+0027. Emoji sequences and the Thai and Lao vowel AM are preserved.
std::string fold_text(std::string_view text, CaseMapping case_mapping);

// Whether folding preserves the default-ignorable `code_point` inside some emoji sequence.
bool may_bind_emoji(UChar32 code_point);

// Text is folded in slices of at most this size, which bounds the time between interrupt checks.
inline constexpr std::size_t kMaxSliceBytes = 4096;

// Returns a prefix of `text` of at most kMaxSliceBytes. If it is not the whole text, it ends before
// a separator if possible, or else before a starter.
std::string_view get_first_slice(std::string_view text);

// Appends `slice`, folded as by fold_text(), to `folded` as UTF-16.
void append_folded(std::string_view slice, CaseMapping case_mapping, PodBuffer<char16_t>& folded);

}  // namespace connotation
