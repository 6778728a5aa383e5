#include "core/training/example.hpp"

#include <algorithm>
#include <functional>

#include "core/common/hash.hpp"

namespace connotation {

std::size_t count_words(const TokenizedText& tokens) {
  return std::count_if(tokens.list.begin(), tokens.list.end(), std::mem_fn(&Token::is_word));
}

std::uint64_t hash_words(const TokenizedText& tokens) {
  std::uint64_t hash = 0;
  for (const Token& token : tokens.list) {
    hash = token.is_word() ? hash_pair(hash, token.hash) : hash;
  }
  return hash;
}

}  // namespace connotation
