#include "core/training/count_accumulator.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <tsl/robin_map.h>

#include "core/features/bayes_features.hpp"

namespace connotation {
namespace {

// The records that a deferred unigram is expected to add: its own, and about one new subword.
constexpr std::size_t kRecordsPerUnigram = 2;

bool has_word(const TokenizedText& tokens) {
  return std::any_of(tokens.list.begin(), tokens.list.end(), std::mem_fn(&Token::is_word));
}

}  // namespace

CountAccumulator::CountAccumulator(ModelConfigPtr config)
    : config_(std::move(config)), totals_(config_->labels().size()) {}

CountAccumulator::AddResult CountAccumulator::add(const TrainingUpdate& update,
                                                  ScoringState& state) {
  return add(update, config_->tokenize(update.text, state), state);
}

CountAccumulator::AddResult CountAccumulator::add(const TrainingUpdate& update,
                                                  const TokenizedText& tokens,
                                                  ScoringState& state) {
  if (!has_word(tokens)) {
    return {};
  }
  std::span<const Feature> features = config_->method().extract_features(tokens, state.features);
  if (!update.skipped_keys.empty()) {
    tsl::robin_map<std::uint64_t, std::int64_t> skip_counts;
    for (const std::uint64_t key : update.skipped_keys) {
      ++skip_counts[key];
    }
    unskipped_features_.clear();
    std::copy_if(features.begin(), features.end(), std::back_inserter(unskipped_features_),
                 [&](const Feature& feature) { return --skip_counts[feature.key] < 0; });
    features = unskipped_features_;
  }
  return {features, add_text(update, tokens, features.size(),
                             [&](LabelId label, CountTable::CountDelta delta) {
                               counts_.add(features, tokens, label, delta);
                             })};
}

void CountAccumulator::add_deferring_subwords(const TrainingUpdate& update, ScoringState& state) {
  const TokenizedText tokens = config_->tokenize(update.text, state);
  if (config_->method().extract_features != extract_bayes_features ||
      !update.skipped_keys.empty() || !has_word(tokens)) {
    add(update, tokens, state);
    return;
  }
  const TextFeatures features = extract_text_features(tokens, state.features);
  const std::span<const Feature> bigrams(features.boundary_bigrams.data(),
                                         features.unigrams.data());
  const std::span<const Feature> unigrams = features.unigrams.first(features.unigrams.size() - 1);
  const std::span<const Feature> length = features.unigrams.last(1);
  add_text(update, tokens, bigrams.size() + features.unigrams.size(),
           [&](LabelId label, CountTable::CountDelta delta) {
             counts_.add(bigrams, tokens, label, delta);
             counts_.add(length, tokens, label, delta);
             deferred_unigrams_.add(unigrams, tokens, label, delta);
           });
}

template <typename AddFeatures>
CountTable::CountDelta CountAccumulator::add_text(const TrainingUpdate& update,
                                                  const TokenizedText& tokens,
                                                  std::size_t feature_count,
                                                  AddFeatures add_features) {
  const Settings& settings = config_->settings();
  CONNOTATION_ASSERT(settings.multi_label || update.labels.size() == 1);
  const auto compute_extra_weight =
      settings.multi_label ? nullptr : settings.method->compute_extra_weight;
  const CountTable::CountDelta delta{
      update.count_delta,
      compute_extra_weight != nullptr ? update.count_delta * compute_extra_weight(tokens) : 0};
  for_each_counted_label(settings, update.labels, [&](LabelId label) {
    LabelTotals& totals = totals_.get_label(label);
    add_features(label, delta);
    totals.texts += update.count_delta;
    totals.tokens += update.count_delta * static_cast<std::int64_t>(feature_count);
    totals.extra_weight += delta.extra_weight;
  });
  totals_.has_unpruned_counts |= update.count_delta > 0;
  return delta;
}

void CountAccumulator::add_deferred_unigrams() {
  if (!deferred_unigrams_.empty()) {
    counts_.add_with_subwords(std::exchange(deferred_unigrams_, {}), totals_);
  }
}

std::size_t CountAccumulator::get_memory_bytes() const {
  return counts_.get_memory_bytes() +
         (1 + kRecordsPerUnigram) * deferred_unigrams_.get_memory_bytes();
}

std::size_t CountAccumulator::estimate_encoded_bytes() const {
  return counts_.estimate_encoded_bytes() +
         kRecordsPerUnigram * deferred_unigrams_.estimate_encoded_bytes();
}

Totals CountAccumulator::take_totals() {
  add_deferred_unigrams();
  return std::exchange(totals_, Totals(totals_.labels.size()));
}

}  // namespace connotation
