#include "core/features/bayes_features.hpp"

#include <cstddef>

#include "core/text/token.hpp"

namespace connotation {

std::span<const Feature> extract_bayes_features(const TokenizedText& tokens,
                                                FeatureBuffer& storage) {
  const std::size_t unigram_count = extract_text_features(tokens, storage).unigrams.size();
  auto& buffer = storage.features;
  for (std::size_t end = buffer.size(), i = end - unigram_count; i < end; ++i) {
    check_interrupt_at(i);
    Feature* const subwords = buffer.reserve_tail(kMaxSubwords);
    buffer.resize(extract_subwords(buffer.data()[i], tokens, subwords) - buffer.data());
  }
  return buffer.from(0);
}

}  // namespace connotation
