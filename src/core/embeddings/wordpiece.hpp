// Splits a word into the tokens of an embedding set by greedy longest match, as WordPiece does.
//
// A token that starts with "##" continues a word. Our words may contain what other tokenizers split
// at: punctuation ("don't") and scripts without spaces. So each such character starts a new "run",
// as does the character after it, and the first piece of a run is looked up without "##".
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/common/utf.hpp"

namespace connotation {

inline constexpr std::string_view kContinuationPrefix = "##";

// These bound the lookups for one word. A token that equals the whole word may be longer.
inline constexpr std::size_t kMaxPieceBytes = 32;
inline constexpr std::size_t kMaxPiecesPerWord = 16;

// Returns the form in which split_word() looks `token` up, or an empty string if it never does.
std::string normalize_embedding_token(std::string_view token);

namespace wordpiece_internal {

// Whether a run starts at the code point boundary `position`, or `word` ends there.
bool is_run_boundary(std::string_view word, std::size_t position);

// Returns `word` with diacritics removed from each letter that is not a continuation token. Most
// English vocabularies were built from text without diacritics.
std::string strip_unknown_diacritics(std::string_view word,
                                     const std::function<bool(std::string_view)>& has_token);

// Returns the result of `lookup` for the longest piece that starts at `begin`, and that piece's
// end.
template <typename Lookup>
auto find_longest_piece(std::string_view word, std::size_t begin, Lookup& lookup) {
  std::array<char, kContinuationPrefix.size() + kMaxPieceBytes> token;
  const std::size_t prefix_size =
      is_run_boundary(word, begin) ? 0 : kContinuationPrefix.copy(token.data(), token.size());
  std::string_view piece = truncate_utf8(word.substr(begin), kMaxPieceBytes);
  piece.copy(token.data() + prefix_size, piece.size());
  std::invoke_result_t<Lookup&, std::string_view> match{};
  for (; !piece.empty(); piece = truncate_utf8(piece, piece.size() - 1)) {
    match =
        lookup(std::string_view(token.data(), token.size()).substr(0, prefix_size + piece.size()));
    if (match) {
      break;
    }
  }
  return std::pair(match, begin + piece.size());
}

}  // namespace wordpiece_internal

// Calls visit(*match) for each piece of `word`, which is the text of a Token. lookup(token) takes a
// normalized token and returns a std::optional or a pointer, which must stay valid until the visit.
// A run that cannot be split completely has no pieces, nor has a word that needs more than
// kMaxPiecesPerWord.
template <typename Lookup, typename Visitor>
void split_word(std::string_view word, Lookup lookup, Visitor visit) {
  using wordpiece_internal::is_run_boundary;
  if (const auto match = lookup(word)) {
    visit(*match);
    return;
  }
  const std::string letters = wordpiece_internal::strip_unknown_diacritics(
      word, [&](std::string_view token) { return static_cast<bool>(lookup(token)); });

  std::array<std::invoke_result_t<Lookup&, std::string_view>, kMaxPiecesPerWord> matches{};
  std::size_t match_count = 0;
  std::size_t first_match_of_run = 0;
  for (std::size_t position = 0; position < letters.size();) {
    if (is_run_boundary(letters, position)) {
      first_match_of_run = match_count;
    }
    const auto [match, end] = wordpiece_internal::find_longest_piece(letters, position, lookup);
    if (!match) {
      match_count = first_match_of_run;
      do {
        decode_next(letters, position);
      } while (!is_run_boundary(letters, position));
    } else if (match_count == kMaxPiecesPerWord) {
      return;
    } else {
      matches[match_count++] = match;
      position = end;
    }
  }
  for (std::size_t i = 0; i < match_count; ++i) {
    visit(*matches[i]);
  }
}

}  // namespace connotation
