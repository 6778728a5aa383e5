#include "core/text/emoticon.hpp"

#include <cstdint>
#include <span>

#include "core/text/token.hpp"

namespace connotation {
namespace {

constexpr std::size_t kMaxEmoticonBytes = 12;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_alphanumeric(char byte) { return is_digit(byte) || (byte >= 'a' && byte <= 'z'); }

// Returns `size` extended over repetitions of the last matched byte, as in :ddd and <333.
std::size_t extend_over_repeats(const char* text, std::size_t size) {
  while (size < kMaxEmoticonBytes && text[size] == text[size - 1]) {
    ++size;
  }
  return size;
}

// Matches eyes, an optional tear, an optional nose and a mouth, as in :'-(.
std::size_t match_sideways_face(const char* text) {
  const bool after_word = is_alphanumeric(text[-1]);
  if (after_word && text[0] == '=') {
    return 0;
  }
  std::size_t size = 1;
  size += text[size] == '\'' ? 1 : 0;
  size += text[size] == '-' ? 1 : 0;
  switch (text[size++]) {
    case ')':
    case ']':
      return size;
    case '(':
    case '[':
      return after_word && is_alphanumeric(text[size]) ? 0 : size;
    case '/':
    case '\\':
    case '|':
    case '*':
      return text[size] == '/' || is_alphanumeric(text[size]) ? 0 : size;
    case 'd':
    case 'p':
    case 'o':
      return extend_over_repeats(text, size);
    default:
      return 0;
  }
}

// Matches <3 and </3.
std::size_t match_heart(const char* text) {
  const std::size_t size = text[1] == '/' ? 3 : 2;
  return text[size - 1] == '3' && !is_digit(text[-1]) ? extend_over_repeats(text, size) : 0;
}

// Matches two equal eyes around a mouth, as in ^_^ and -__-.
std::size_t match_upright_face(const char* text) {
  const std::size_t size = text[1] == '_' ? extend_over_repeats(text, 2) : 0;
  return size > 0 && text[size] == text[0] ? size + 1 : 0;
}

}  // namespace

std::size_t match_emoticon(const char* text) {
  switch (text[0]) {
    case ':':
    case ';':
    case '=':
      return match_sideways_face(text);
    case '<':
      return match_heart(text);
    case '^':
    case '-':
      return match_upright_face(text);
    default:
      return 0;
  }
}

void merge_emoticon_tokens(TokenBuffer& buffer, std::size_t first) {
  const std::span<Token> tokens = buffer.tokens.from(first);
  std::size_t output_count = 0;
  for (std::size_t next = 0; next < tokens.size();) {
    Token token = tokens[next++];
    if (const std::size_t size = match_emoticon(buffer.bytes.data() + token.offset); size > 0) {
      const std::size_t end = token.offset + size;
      std::size_t end_index = next;
      while (end_index < tokens.size() && tokens[end_index].offset < end) {
        ++end_index;
      }
      // The mouth must not be the start of a longer word, as in re:post.
      if (tokens[end_index - 1].offset + tokens[end_index - 1].size == end) {
        token.size = static_cast<std::uint8_t>(size);
        token.type = TokenType::emoji;
        next = end_index;
      }
    }
    tokens[output_count++] = token;
  }
  buffer.tokens.resize(first + output_count);
}

}  // namespace connotation
