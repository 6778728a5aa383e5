#include "core/features/word_features.hpp"

#include <cstddef>
#include <cstdint>

#include "core/common/interrupt.hpp"
#include "core/text/token.hpp"

namespace connotation {

std::span<const Feature> extract_word_features(const TokenizedText& tokens, FeatureBuffer& buffer) {
  buffer.features.clear();
  Feature* const features = buffer.features.reserve_tail(tokens.list.size() + 1);
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < tokens.list.size(); ++i) {
    check_interrupt_at(i);
    features[count] = make_token_feature(tokens, i, FeatureType::word);
    count += tokens.list[i].is_word() ? 1 : 0;
  }
  return {features, count};
}

}  // namespace connotation
