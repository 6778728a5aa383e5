#include "core/methods/multi_label/term_cache.hpp"

#include <algorithm>
#include <utility>

#include "core/common/interrupt.hpp"

#include "core/common/prefetch.hpp"
#include "core/methods/multi_label/text_terms.hpp"

namespace connotation {
namespace {

// The offsets of WeightsRef must not overflow.
constexpr std::size_t kMaxTermCacheBytes = 128 << 20;
constexpr std::size_t kMinTermCacheBytes = 256 << 10;

// The word table grows by this factor when it is half full, up to this part of the memory limit.
constexpr std::size_t kInitialWordSlots = 64;
constexpr std::size_t kWordGrowthFactor = 4;
constexpr std::size_t kWordBudgetDivisor = 4;

// Bounds the growth of the cache between two checks of its size.
constexpr std::size_t kTermBatchSize = 256;

// With up to this many labels, all rows are dense, because adding one costs less than a
// mispredicted branch. With more, a row is dense if this fraction of its weights is nonzero.
constexpr std::size_t kMaxAlwaysDenseLabels = 64;
constexpr std::size_t kDenseRowDivisor = 4;

}  // namespace

TermCache::TermCache(std::size_t label_count)
    : label_count_(label_count),
      max_bytes_(kMaxTermCacheBytes),
      words_(kInitialWordSlots),
      scratch_weights_(get_vector_count(label_count)) {}

void TermCache::update(const Totals& totals) {
  decoder_.update(totals);
  clear();
}

void TermCache::clear() {
  if (++generation_ == 0) {
    rows_.clear();
    generation_ = 1;
  }
  epoch_ += kEpochStep;
  word_count_ = 0;
  sparse_weights_ = HugePageVector<SparseWeight>();
  dense_weights_ = HugePageVector<Float4>(scratch_weights_.size());
}

void TermCache::grow_words() {
  if (get_allocated_bytes(words_) * kWordGrowthFactor <= max_bytes_ / kWordBudgetDivisor) {
    const WordCacheView old_slots = get_word_slots();
    const HugePageVector<WordEntry> old_words =
        std::exchange(words_, HugePageVector<WordEntry>(words_.size() * kWordGrowthFactor));
    get_word_slots().insert_all(old_slots, epoch_);
  } else {
    word_count_ = 0;
  }
}

void TermCache::prefetch_weights(WeightsRef weights) const {
  if (label_count_ <= kMaxAlwaysDenseLabels) {
    const Float4* const row = &dense_weights_[weights.offset];
    prefetch_line(row);
    prefetch_line(row + scratch_weights_.size() / 2);
    prefetch_line(row + scratch_weights_.size() - 1);
  } else if (weights.sparse_count != WeightsRef::kDense) {
    prefetch_line(sparse_weights_.data() + weights.offset);
  }
}

void TermCache::set_memory_limit(std::size_t bytes) {
  max_bytes_ = std::clamp(bytes, kMinTermCacheBytes, kMaxTermCacheBytes);
}

std::size_t TermCache::get_memory_bytes() const {
  return get_allocated_bytes(rows_) + get_allocated_bytes(dense_weights_) +
         get_allocated_bytes(sparse_weights_) + get_allocated_bytes(words_);
}

TermCache::WeightsRef TermCache::store_scratch_weights() {
  const std::span<const float> weights(reinterpret_cast<const float*>(scratch_weights_.data()),
                                       label_count_);
  const std::size_t nonzero_count =
      weights.size() - std::count(weights.begin(), weights.end(), 0.0F);
  if (label_count_ <= kMaxAlwaysDenseLabels || nonzero_count * kDenseRowDivisor > label_count_) {
    if (nonzero_count == 0) {
      return {0, WeightsRef::kDense, generation_};
    }
    const auto offset = static_cast<std::uint32_t>(dense_weights_.size());
    dense_weights_.insert(dense_weights_.end(), scratch_weights_.begin(), scratch_weights_.end());
    return {offset, WeightsRef::kDense, generation_};
  }
  const std::size_t offset = sparse_weights_.size();
  for (LabelId label = 0; sparse_weights_.size() < offset + nonzero_count; ++label) {
    if (weights[label] != 0) {
      sparse_weights_.push_back({label, weights[label]});
    }
  }
  return {static_cast<std::uint32_t>(offset), static_cast<std::uint16_t>(nonzero_count),
          generation_};
}

[[gnu::noinline]] TermCache::WeightsRef TermCache::compute_bigram(RowId row, const RowPool& rows) {
  decoder_.add_weights(rows.get(row), kBigramTermMultiplier, false, reset_scratch_weights());
  const WeightsRef weights = store_scratch_weights();
  // The id of a temporary row is reused.
  if (!rows.is_temporary(row)) {
    rows_[row] = weights;
  }
  return weights;
}

[[gnu::noinline]] TermCache::WordEntry TermCache::compute_unigram(const Feature& unigram,
                                                                  const TokenizedText& tokens,
                                                                  FeatureTable& feature_table) {
  const UnigramTerms terms(unigram, tokens);
  const std::span<const RowId> rows = feature_table.find_rows(terms.features(), row_ids_);
  const std::span<float> weights = reset_scratch_weights();
  WordEntry entry{{unigram.key ^ epoch_, 0, 0}, {}, 0, 0};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Feature& feature = terms.features()[i];
    const float multiplier = terms.get_multiplier(i);
    const auto [count, retention] = decoder_.add_weights(
        feature_table.rows().get(rows[i]), multiplier, is_common_feature(feature, tokens), weights);
    entry.header.norm_term += multiplier * multiplier;
    entry.header.support += is_whole_word(feature.type) ? count : 0;
    entry.fitted_term_count += retention ? 1 : 0;
    entry.faded_term_count += 1 - retention.value_or(1);
  }
  if (entry.header.support == 0 && unigram.type == FeatureType::word) {
    const Feature negated = make_token_feature(tokens, unigram.token, FeatureType::negated_word);
    const RowId row = feature_table.find_rows({&negated, 1}, row_ids_).front();
    entry.header.support = static_cast<float>(get_total_count(feature_table.rows().get(row)));
  }
  entry.weights = store_scratch_weights();
  ++word_count_;
  return entry;
}

std::span<float> TermCache::reset_scratch_weights() {
  std::fill(scratch_weights_.begin(), scratch_weights_.end(), Float4{});
  return {reinterpret_cast<float*>(scratch_weights_.data()), label_count_};
}

void TermCache::find_bigrams(std::span<const Feature> bigrams, FeatureTable& feature_table) {
  const std::span<const RowId> rows = feature_table.find_rows(bigrams, row_ids_);
  if (rows_.size() < feature_table.rows().size()) {
    rows_.resize(feature_table.rows().size());
  }
  WeightsRef* const batch = batch_.reserve_tail(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    batch[i] = rows_[rows[i]];
    if (batch[i].generation != generation_) [[unlikely]] {
      batch[i] = compute_bigram(rows[i], feature_table.rows());
    }
    prefetch_weights(batch[i]);
  }
  batch_.resize(batch_.size() + rows.size());
}

void TermCache::find_unigrams(std::span<const Feature> unigrams, const TokenizedText& tokens,
                              FeatureTable& feature_table, TextSums& sums) {
  WeightsRef* const batch = batch_.reserve_tail(unigrams.size());
  const WordCacheView slots = get_word_slots();
  float squared_multiplier_sum = 0;
  float support = 0;
  float fitted_term_count = 0;
  float faded_term_count = 0;
  for (std::size_t i = 0; i < unigrams.size(); ++i) {
    auto& entry = *reinterpret_cast<WordEntry*>(slots.find(unigrams[i].key, epoch_));
    if (entry.header.tag != (unigrams[i].key ^ epoch_)) [[unlikely]] {
      entry = compute_unigram(unigrams[i], tokens, feature_table);
    }
    batch[i] = entry.weights;
    prefetch_weights(entry.weights);
    squared_multiplier_sum += entry.header.norm_term;
    support += entry.header.support;
    fitted_term_count += entry.fitted_term_count;
    faded_term_count += entry.faded_term_count;
  }
  sums.squared_multiplier_sum += squared_multiplier_sum;
  sums.has_known_word |= support > 0;
  sums.fitted_term_count += fitted_term_count;
  sums.faded_term_count += faded_term_count;
  batch_.resize(batch_.size() + unigrams.size());
}

void TermCache::add_batch(std::span<Float4> sum) {
  auto* const lanes = reinterpret_cast<float*>(sum.data());
  WeightedRow* const dense_rows = dense_rows_.reserve_tail(batch_.size());
  std::size_t dense_count = 0;
  for (const WeightsRef weights : batch_.from(0)) {
    if (weights.sparse_count == WeightsRef::kDense) {
      dense_rows[dense_count++] = {&dense_weights_[weights.offset], 1};
      continue;
    }
    for (const SparseWeight& element :
         std::span(sparse_weights_).subspan(weights.offset, weights.sparse_count)) {
      lanes[element.label] += element.weight;
    }
  }
  add_weighted_rows({dense_rows, dense_count}, sum);
}

TermCache::TextSums TermCache::add_text(const TextFeatures& features, const TokenizedText& tokens,
                                        FeatureTable& feature_table, std::span<Float4> sum) {
  std::span<const Feature> bigrams = get_all_bigrams(features);
  std::span<const Feature> unigrams = features.unigrams;
  TextSums sums{static_cast<double>(bigrams.size()) * kBigramTermMultiplier *
                kBigramTermMultiplier};
  while (true) {
    // The vectors can have twice this capacity.
    if (dense_weights_.size() * sizeof(Float4) + sparse_weights_.size() * sizeof(SparseWeight) >
        max_bytes_ / 2) [[unlikely]] {
      clear();
    }
    if (2 * word_count_ > words_.size()) [[unlikely]] {
      grow_words();
    }
    batch_.clear();
    find_unigrams(take_batch(unigrams, kTermBatchSize), tokens, feature_table, sums);
    find_bigrams(take_batch(bigrams, kTermBatchSize), feature_table);
    add_batch(sum);
    if (bigrams.empty() && unigrams.empty()) {
      return sums;
    }
    check_interrupt();
  }
}

}  // namespace connotation
