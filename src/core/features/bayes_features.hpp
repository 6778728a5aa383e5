// Feature extraction for the `bayes` method: unigrams, bigrams, text length and subwords.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "core/common/hash.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/pod_buffer.hpp"
#include "core/features/feature.hpp"
#include "core/features/feature_buffer.hpp"
#include "core/text/token.hpp"

namespace connotation {

// Views into a FeatureBuffer, valid until the buffer is reused.
struct TextFeatures {
  // Two bigrams: (last token, end of text) and (start of text, first token).
  std::span<const Feature> boundary_bigrams;

  // One bigram per two adjacent tokens, including duplicates.
  std::span<const Feature> bigrams;

  // Each distinct word, negated word and punctuation token, followed by the length feature.
  std::span<const Feature> unigrams;
};

// Returns the boundary bigrams followed by the other bigrams, which are adjacent in the buffer.
inline std::span<const Feature> get_all_bigrams(const TextFeatures& features) {
  return {features.boundary_bigrams.data(),
          features.boundary_bigrams.size() + features.bigrams.size()};
}

// Removes at most `max_size` features from the front of `remaining`, and returns them.
inline std::span<const Feature> take_batch(std::span<const Feature>& remaining,
                                           std::size_t max_size) {
  const std::span<const Feature> batch = remaining.first(std::min(remaining.size(), max_size));
  remaining = remaining.subspan(batch.size());
  return batch;
}

// Returns the TextFeatures of `tokens`, followed by the subword features of its words. The result
// points into `storage`.
std::span<const Feature> extract_bayes_features(const TokenizedText& tokens,
                                                FeatureBuffer& storage);

// A generation-stamped hash set of the feature keys of one text, with linear probing.
//
// Whether a key repeats is unpredictable, so add() branches only on a collision, which the low load
// factor makes rare. The table is not cleared between texts: the low 16 bits of a key select its
// slot and are replaced there by the generation number, and a slot of an earlier generation is
// empty.
class KeyDeduplicator {
 public:
  // Starts an empty set for at most `max_keys` keys. Invalidates any other set on `storage`.
  KeyDeduplicator(std::size_t max_keys, FeatureBuffer& storage)
      : mask_(std::bit_ceil(std::max(std::min(16 * max_keys, kSparseSlotCount), 2 * max_keys)) -
              1) {
    std::uint16_t& generation = storage.generation;
    auto& table = storage.seen_keys;
    if (++generation == 0 || table.size() <= mask_) {
      table.assign(std::max(mask_ + 1, kSparseSlotCount), 0);
      generation = 1;
    }
    slots_ = table.data();
    generation_ = generation;
  }

  // Inserts `key`. Returns false if it was already present.
  bool add(std::uint64_t key) {
    const std::uint64_t entry = (key & ~kGenerationMask) | generation_;
    for (std::size_t slot = key & mask_;; slot = (slot + 1) & mask_) {
      const std::uint64_t difference = slots_[slot] ^ entry;
      // The test fails only if the generations are equal and the keys differ: a collision.
      if (std::rotr(difference, 16) - 1 >= ~std::uint64_t{0} >> 16) [[likely]] {
        slots_[slot] = entry;
        return difference != 0;
      }
    }
  }

 private:
  static constexpr std::size_t kSparseSlotCount = 4096;
  static constexpr std::uint64_t kGenerationMask = 0xffff;

  std::size_t mask_;
  std::uint64_t* slots_;
  std::uint64_t generation_;
};

// A transition of the state machine that tracks negation. The state is the number of following
// words that are still negated.
struct NegationTransition {
  Feature unigram;       // prototype of the token's feature, for a token hash of 0
  std::size_t next_row;  // index in kNegationTransitions of the next state's row
};

// The transition table: one row per state, one column per TokenType. A lookup replaces branches on
// the token type, which are unpredictable.
inline constexpr auto kNegationTransitions = [] {
  constexpr std::size_t kRowSize = 8;
  static_assert(static_cast<std::size_t>(TokenType::sentence_end) < kRowSize);
  std::array<NegationTransition, (kNegationWindow + 1) * kRowSize> transitions{};
  for (std::size_t i = 0; i < transitions.size(); ++i) {
    const std::size_t window = i / kRowSize;
    const auto token_type = static_cast<TokenType>(i % kRowSize);
    const bool negated = token_type == TokenType::word && window > 0;
    const FeatureType type = negated                               ? FeatureType::negated_word
                             : token_type < TokenType::punctuation ? FeatureType::word
                                                                   : FeatureType::punctuation;
    const std::size_t next_window = token_type == TokenType::negator ? kNegationWindow
                                    : negated                        ? window - 1
                                                                     : 0;
    transitions[i] = {{make_feature_key(type, 0), 0, type}, next_window * kRowSize};
  }
  return transitions;
}();

// Extracts all features except subwords. `tokens` must not be empty. Each key is passed to
// `prefetch_bigram` or `prefetch_unigram` as soon as it is computed, so that the caller's cache
// misses overlap with the remaining work.
template <typename PrefetchBigram, typename PrefetchUnigram>
[[gnu::noinline]] TextFeatures extract_text_features(const TokenizedText& tokens,
                                                     FeatureBuffer& storage,
                                                     PrefetchBigram prefetch_bigram,
                                                     PrefetchUnigram prefetch_unigram) {
  const std::uint64_t boundary_hash = hash_token("");
  const Token* const list = tokens.list.data();
  const auto size = static_cast<std::uint32_t>(tokens.list.size());
  auto& buffer = storage.features;
  buffer.clear();
  Feature* const boundary_bigrams = buffer.reserve_tail(2 * std::size_t{size} + 2);
  Feature* const bigrams = boundary_bigrams + 1;  // bigrams[0] is boundary_bigrams[1]
  Feature* const unigrams = bigrams + size;

  // Copying a prototype takes fewer instructions than assigning each member.
  const auto write_feature = [](Feature& out, const Feature& prototype, std::uint64_t key,
                                std::size_t i) {
    std::memcpy(&out, &prototype, sizeof out);
    out.key = key;
    out.token = static_cast<std::uint32_t>(i);
  };

  static constexpr Feature kBigram{.type = FeatureType::bigram};
  std::uint64_t previous = boundary_hash;
  for_each_index(size, [&](std::size_t i) {
    const std::uint64_t key = make_bigram_key(std::exchange(previous, list[i].hash), list[i].hash);
    prefetch_bigram(key);
    write_feature(bigrams[i], kBigram, key, i);
  });
  write_feature(*boundary_bigrams, kBigram, make_bigram_key(previous, boundary_hash), size);
  prefetch_bigram(boundary_bigrams->key);

  KeyDeduplicator deduplicator(size, storage);
  Feature* end = unigrams;
  std::size_t row = 0;
  for_each_index(size, [&](std::size_t i) {
    const NegationTransition& transition =
        kNegationTransitions[row + static_cast<std::size_t>(list[i].type)];
    row = transition.next_row;
    const std::uint64_t key = transition.unigram.key ^ list[i].hash;
    prefetch_unigram(key);
    write_feature(*end, transition.unigram, key, i);
    end += deduplicator.add(key) ? 1 : 0;
  });
  *end++ = make_length_feature(size);
  buffer.resize(end - boundary_bigrams);
  return {{boundary_bigrams, 2}, {boundary_bigrams + 2, unigrams}, {unigrams, end}};
}

inline TextFeatures extract_text_features(const TokenizedText& tokens, FeatureBuffer& storage) {
  const auto ignore = [](std::uint64_t /*key*/) {};
  return extract_text_features(tokens, storage, ignore, ignore);
}

}  // namespace connotation
