#include "core/training/fit/vectorizer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/common/assert.hpp"
#include "core/features/bayes_features.hpp"

namespace connotation {
namespace {

// Added to the RMS log-odds, so that a neutral feature has a nonzero scale.
constexpr double kScaleOffset = 0.5;

}  // namespace

Vectorizer::Vectorizer(Classifier& classifier, std::vector<LabelId> labels,
                       AuxiliaryModel* starter_prior, const FitMemoryBudget& budget)
    : classifier_(classifier),
      labels_(std::move(labels)),
      starter_prior_(starter_prior),
      text_count_(static_cast<double>(classifier.totals().texts())),
      weight_cache_(classifier.config().labels(), budget.weight_cache_bytes),
      vocabulary_(budget.vocabulary_bytes, labels_.size()) {
  CONNOTATION_ASSERT(classifier.ready() && classifier.feature_table().is_complete());
  CONNOTATION_ASSERT(!classifier.totals().is_fitted());
  CONNOTATION_ASSERT(std::is_sorted(labels_.begin(), labels_.end()));
  weight_cache_.update(classifier.totals());
}

// Scales up discriminative and rare features, which regularizes their weights less.
float Vectorizer::compute_feature_scale(const WeightCacheEntry& weights) const {
  const double idf = std::max(std::log((text_count_ + 1) / (weights.support + 1)), 0.0);
  return static_cast<float>((get_rms_log_odds(weights.norm_term) + kScaleOffset) *
                            std::sqrt(1 + idf));
}

// Returns std::nullopt if `feature` is too rare. With a total count of 1, it gives the SVM no
// information beyond that count, unless the starter prior has it.
std::optional<Vocabulary::Column> Vectorizer::try_add_column(const Feature& feature,
                                                             const WeightCacheEntry& weights,
                                                             const TokenizedText& tokens) {
  const FeatureTable& feature_table = classifier_.feature_table();
  const auto total_count = static_cast<float>(
      get_total_count(feature_table.rows().get(feature_table.index().probe(feature.key))));
  if ((total_count == 1 && (starter_prior_ == nullptr || !starter_prior_->contains(feature.key))) ||
      !vocabulary_.admits({total_count, feature.key})) {
    return std::nullopt;
  }
  if (const std::optional<Column> column = vocabulary_.find(feature.key)) {
    return column;  // added for an earlier occurrence in the same batch
  }
  const Column column = vocabulary_.add({feature.key, total_count, compute_feature_scale(weights),
                                         feature.type, format_feature(feature, tokens)});
  if (column.index == last_element_indexes_.size()) {
    last_element_indexes_.push_back(0);
  }
  return column;
}

// Appends the vector of `tokens` to `dataset`. `visit(feature, weights, multiplier, column)` is
// called for each feature, and may set its column if it has none.
template <typename Visit>
SparseDataset::Sample& Vectorizer::append_sample(const TokenizedText& tokens, LabelId label,
                                                 SparseDataset& dataset, Visit&& visit) {
  const std::size_t first_element = dataset.elements.size();
  double norm_term = 0;
  float squared_norm = 0;
  const std::span<const float> position_multipliers =
      compute_position_multipliers(tokens, state_.position_multipliers);
  const auto add_feature = [&](const WeightCache::WeightedFeature& weighted,
                               std::optional<Column> column) {
    const float position_multiplier = position_multipliers[weighted.feature.token];
    const float multiplier = weighted.multiplier * position_multiplier;
    norm_term += weighted.norm_term * position_multiplier;
    if (multiplier == 0) {
      return;
    }
    visit(weighted.feature, *weighted.weights, multiplier, column);
    if (!column) {
      squared_norm += std::pow(multiplier * compute_feature_scale(*weighted.weights), 2.0F);
      return;
    }
    // Repeated occurrences of a feature share one element.
    std::uint32_t& element_index = last_element_indexes_[column->index];
    if (element_index < first_element || element_index >= dataset.elements.size() ||
        dataset.elements[element_index].feature != column->index) {
      element_index = dataset.elements.size();
      dataset.elements.push_back({column->index, 0});
    }
    dataset.elements[element_index].value += multiplier * column->scale;
  };
  weight_cache_.visit_weighted_features(extract_text_features(tokens, state_.features), tokens,
                                        classifier_.feature_table(), [&](const auto& batch) {
                                          // The lookups get a loop of their own, in which their
                                          // cache misses overlap.
                                          batch_columns_.resize(batch.size());
                                          for (std::size_t i = 0; i < batch.size(); ++i) {
                                            batch_columns_[i] =
                                                vocabulary_.find(batch[i].feature.key);
                                          }
                                          for (std::size_t i = 0; i < batch.size(); ++i) {
                                            add_feature(batch[i], batch_columns_[i]);
                                          }
                                        });
  const float private_squared_norm = squared_norm;
  score_scale_ = static_cast<float>(calculator().get_score_scale(norm_term));
  for (SparseDataset::SparseElement& element : std::span(dataset.elements).subspan(first_element)) {
    squared_norm += element.value * element.value;
    element.value *= score_scale_;
  }
  const auto label_index =
      std::lower_bound(labels_.begin(), labels_.end(), label) - labels_.begin();
  return dataset.samples.emplace_back(SparseDataset::Sample{
      .hash = 0,
      .first_element = static_cast<std::uint32_t>(first_element),
      .element_count = static_cast<std::uint32_t>(dataset.elements.size() - first_element),
      .label_index = static_cast<std::uint32_t>(label_index),
      .squared_norm = squared_norm * score_scale_ * score_scale_,
      .private_squared_norm = private_squared_norm * score_scale_ * score_scale_});
}

void Vectorizer::add_starter_weights(std::uint64_t key, double factor, std::span<double> weights) {
  if (starter_prior_ == nullptr) {
    return;
  }
  factor *= get_starter_shrinkage(get_weights(key).support);
  const Float4* const starter_weights = starter_prior_->get_weights(key);
  for (std::size_t label_index = 0; label_index < labels_.size(); ++label_index) {
    weights[label_index] += factor * get_lane(starter_weights, labels_[label_index]);
  }
}

void Vectorizer::add_training_sample(const SampledExample& example, const TokenizedText& tokens,
                                     SparseDataset& dataset) {
  const auto visit = [&](const Feature& feature, const WeightCacheEntry& weights,
                         float /*multiplier*/, std::optional<Column>& column) {
    if (!column) {
      column = try_add_column(feature, weights, tokens);
    }
  };
  SparseDataset::Sample& sample = append_sample(tokens, example.label, dataset, visit);
  sample.hash = example.word_hash;
  sample.weight = example.weight;
  sample.tie_break = static_cast<std::uint32_t>(example.text_hash);
}

void Vectorizer::add_validation_sample(const TokenizedText& tokens, LabelId label,
                                       const ScoringOptions& options, ValidationSet& validation_set,
                                       SparseDataset& held_out) {
  auto& sums = component_sums_;
  for (std::vector<Float4>& sum : sums) {
    sum.assign(weight_cache_.vector_count(), Float4{});
  }
  const auto add_to_component = [&](EnsembleComponent component, const Float4* weights,
                                    float factor) {
    for (Float4& sum : sums[component]) {
      sum += *weights++ * factor;
    }
  };
  const auto visit = [&](const Feature& feature, const WeightCacheEntry& weights, float multiplier,
                         const std::optional<Column>& column) {
    add_to_component(column ? kVocabularyBayesScore : kRareBayesScore, weights.label_weights(),
                     multiplier);
    const bool is_self_trained =
        options.self_trained_model != nullptr && options.self_trained_model->contains(feature.key);
    if (starter_prior_ != nullptr && (column || is_self_trained || options.is_teacher)) {
      add_to_component(kStarterPrior, starter_prior_->get_weights(feature.key),
                       multiplier * get_starter_shrinkage(weights.support));
    }
    if (is_self_trained) {
      add_to_component(kSelfTrainedBayesScore, options.self_trained_model->get_weights(feature.key),
                       multiplier);
    }
  };
  validation_set.label_indexes.push_back(append_sample(tokens, label, held_out, visit).label_index);
  for (const LabelId fit_label : labels_) {
    for (std::size_t component = 0; component < validation_set.component_count; ++component) {
      validation_set.component_scores.push_back(
          component == kClassPrior ? static_cast<float>(calculator().prior(fit_label))
                                   : get_lane(sums[component].data(), fit_label) * score_scale_);
    }
  }
}

}  // namespace connotation
