#include "core/text/keyword_matcher.hpp"

#include <algorithm>
#include <functional>
#include <string>

#include "core/common/hash.hpp"

namespace connotation {

KeywordMatcher::KeywordMatcher(const LanguageConfig& language) {
  std::array lists{std::pair{get_negators(language), TokenType::negator},
                   std::pair{get_shifters(language), TokenType::shifter}};
  // A later list overrides an earlier one, and a user's list must override a built-in one.
  if (!language.shifters) {
    std::swap(lists[0], lists[1]);
  }
  for (const auto& [list, type] : lists) {
    for (const std::string& entry : list) {
      add(entry, type);
    }
  }
  std::sort(patterns_.begin(), patterns_.end(), std::greater());
  patterns_.erase(std::unique(patterns_.begin(), patterns_.end()), patterns_.end());
}

void KeywordMatcher::add(std::string_view entry, TokenType type) {
  MatchType match_type = MatchType::exact;
  if (entry.size() > 1 && entry.starts_with('*')) {
    match_type = MatchType::suffix;
    entry.remove_prefix(1);
  } else if (entry.size() > 1 && entry.ends_with('*')) {
    match_type = MatchType::prefix;
    entry.remove_suffix(1);
  }
  const std::uint64_t hash = hash_token(entry);
  keywords_.insert_or_assign(make_key(hash, match_type), type);
  if (match_type == MatchType::exact) {
    by_hash_[hash % by_hash_.size()] = 1;
    return;
  }
  patterns_.emplace_back(entry.size(), match_type);
  auto& filter = match_type == MatchType::prefix ? by_second_byte_ : by_second_last_byte_;
  if (entry.size() == 1) {
    filter.fill(1);
  } else {
    filter[static_cast<unsigned char>(
        entry[match_type == MatchType::prefix ? 1 : entry.size() - 2])] = 1;
  }
}

TokenType KeywordMatcher::find(std::uint64_t hash, MatchType match_type) const {
  const auto found = keywords_.find(make_key(hash, match_type));
  return found == keywords_.end() ? TokenType::word : found->second;
}

TokenType KeywordMatcher::get_token_type(const Token& token, std::string_view text) const {
  if (!token.is_word()) {
    return token.type;
  }
  TokenType type = find(token.hash, MatchType::exact);
  for (const auto& [size, match_type] : patterns_) {
    if (type == TokenType::word && size <= text.size()) {
      const char* start = text.data() + (match_type == MatchType::prefix ? 0 : text.size() - size);
      type = find(hash_padded(start, size), match_type);
    }
  }
  return type == TokenType::word ? token.type : type;
}

}  // namespace connotation
