#include "core/classifier/classifier.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/common/probability_math.hpp"
#include "core/methods/multi_label/scorer.hpp"

namespace connotation {
namespace {

std::unique_ptr<Scorer> make_model_scorer(const ModelConfig& config) {
  return config.settings().multi_label
             ? make_multi_label_scorer(config.labels())
             : config.method().make_scorer(config.labels(), config.settings().language);
}

// Returns a logit that is slightly too low to reach `threshold`. It rules out most labels without
// computing their probabilities.
double compute_min_score(double threshold) {
  constexpr double kMaxExactThreshold = 0.999999;
  constexpr double kRoundingMargin = 0.001;
  return compute_log_odds(std::min(threshold, kMaxExactThreshold)) - kRoundingMargin;
}

}  // namespace

Classifier::Classifier(ModelConfigPtr config)
    : config_(std::move(config)),
      scorer_(make_model_scorer(*config_)),
      totals_(config_->labels().size()),
      prediction_{std::vector<double>(totals_.labels.size()),
                  config_->method().one_vs_rest || config_->settings().multi_label} {}

Classifier::Classifier(ModelConfigPtr config, EntryStream& entries, Totals totals,
                       std::size_t feature_count_hint)
    : Classifier(std::move(config)) {
  feature_table_ = FeatureTable({}, feature_count_hint);
  feature_table_.add(entries);
  live_row_count_ = feature_table_.rows().size();
  set_totals(std::move(totals));
}

std::size_t Classifier::get_memory_bytes() const {
  return feature_table_.get_memory_bytes() + scorer_->estimate_memory(feature_table_);
}

void Classifier::set_totals(Totals totals) {
  totals_ = std::move(totals);
  untrained_labels_.clear();
  for (LabelId label = 0; label < totals_.labels.size(); ++label) {
    if (!totals_.is_trained(label)) {
      untrained_labels_.push_back(label);
    }
  }
  ready_ = totals_.count_trained_labels() >= (config_->settings().multi_label ? 1 : 2);
  if (ready_) {
    scorer_->update(totals_);
  }
  if (ready_ && config_->settings().multi_label) {
    min_scores_.resize(totals_.labels.size());
    for (LabelId label = 0; label < min_scores_.size(); ++label) {
      min_scores_[label] = compute_min_score(get_threshold(label));
    }
  }
}

void Classifier::set_feature_table(FeatureTable feature_table) {
  feature_table_ = std::move(feature_table);
  live_row_count_ = feature_table_.rows().size();
  scorer_ = make_model_scorer(*config_);
  set_totals(std::move(totals_));
}

void Classifier::reclaim_dead_rows() {
  constexpr std::size_t kMinDeadRows = 16384;
  constexpr std::size_t kFeaturesPerDeadRow = 4;
  if (feature_table_.rows().size() >
      2 * live_row_count_ + feature_table_.size() / kFeaturesPerDeadRow + kMinDeadRows) {
    set_feature_table(std::move(feature_table_).compact());
  }
}

const Prediction* Classifier::predict(std::string_view text, ScoringState& state,
                                      Explanation* explanation) {
  const TokenizedText tokens = config_->tokenize(text, state);
  if (!ready_ || tokens.list.empty() ||
      !scorer_->score(tokens, feature_table_, state, prediction_.scores, explanation)) {
    return nullptr;
  }
  for (const LabelId label : untrained_labels_) {
    prediction_.scores[label] = -std::numeric_limits<double>::infinity();
  }
  return &prediction_;
}

// A fit replaces the default threshold, but not one that the user has chosen.
double Classifier::get_threshold(LabelId label) const {
  const LabelThresholds& label_thresholds = config_->settings().label_thresholds;
  if (const auto own = label_thresholds.find(label); own != label_thresholds.end()) {
    return own->second;
  }
  const double threshold = config_->settings().threshold;
  const std::span<const double> fitted = scorer_->get_fitted_thresholds();
  const bool has_fitted_threshold = label < fitted.size() && !std::isnan(fitted[label]);
  return has_fitted_threshold && threshold == kDefaultMultiLabelThreshold ? fitted[label]
                                                                          : threshold;
}

std::vector<LabelId> Classifier::select_labels(const Prediction& prediction,
                                               std::optional<double> threshold) const {
  std::vector<LabelId> labels;
  if (!config_->settings().multi_label) {
    if (const std::optional<LabelId> label = select_label(prediction, threshold)) {
      labels.push_back(*label);
    }
    return labels;
  }
  const std::vector<double>& scores = prediction.scores;
  const double min_score = threshold ? compute_min_score(*threshold) : 0;
  for (LabelId label = 0; label < scores.size(); ++label) {
    if (scores[label] > (threshold ? min_score : min_scores_[label]) &&
        prediction.probability(label) >= (threshold ? *threshold : get_threshold(label))) {
      labels.push_back(label);
    }
  }
  std::sort(labels.begin(), labels.end(), [&](LabelId a, LabelId b) {
    return scores[a] > scores[b] || (scores[a] == scores[b] && a < b);
  });
  return labels;
}

std::optional<LabelId> Classifier::select_label(const Prediction& prediction,
                                                std::optional<double> threshold) const {
  const Settings& settings = config_->settings();
  if (!settings.multi_label) {
    return threshold ? prediction.predict_label(*threshold)
                     : prediction.predict_label(settings.threshold, settings.label_thresholds);
  }
  const std::vector<LabelId> labels = select_labels(prediction, threshold);
  return labels.empty() ? std::nullopt : std::optional(labels.front());
}

}  // namespace connotation
