#include "core/methods/bayes/weight_calculator.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/common/assert.hpp"
#include "core/common/error.hpp"
#include "core/common/message_format.hpp"
#include "core/common/pod_buffer.hpp"
#include "core/features/negation_scope.hpp"
#include "core/format/column_layout.hpp"
#include "core/methods/bayes/hyperparameters.hpp"
#include "core/methods/count_loss.hpp"

namespace connotation {
namespace {

// Fixed powers, which are faster with square roots than with std::pow.
double raise_to_three_quarters(double value) { return std::sqrt(value * std::sqrt(value)); }
double raise_to_one_eighth(double value) { return std::sqrt(std::sqrt(std::sqrt(value))); }

bool has_scoring_version(const Totals& totals) {
  return totals.is_fitted() && totals.fit_parameters.front() < 0;
}

// As kMaxLostCountFraction, for the model-wide parameters. A symmetric exchange of labels barely
// changes the text totals, so they need a lower limit.
constexpr double kMaxLostTextFraction = 1.0 / 16;

double compute_parameter_retention(const FitParameters& parameters, const Totals& totals) {
  CountLoss loss;
  for (std::size_t label = 0; label < totals.labels.size(); ++label) {
    const FitParameters::LabelParameters& fitted = parameters.labels[label];
    loss.add_label(fitted.text_snapshot,
                   static_cast<double>(totals.labels[label].texts) + fitted.texts);
  }
  return loss.get_retention(kMaxLostTextFraction);
}

// Advances `reader` to `column`, and returns its value.
double seek_value(SparseRowReader& reader, std::uint32_t column) {
  while (reader.column() < column) {
    reader.next();
  }
  return reader.column() == column ? static_cast<double>(reader.value()) : 0;
}

// The readers are at the starts of three blocks of one row. A fit by 0.1.0 has no snapshot, and so
// never fades. Advances `snapshot` to the end of its block.
double compute_residual_retention(SparseRowReader& snapshot, SparseRowReader counts,
                                  SparseRowReader fitted_counts) {
  CountLoss loss;
  for (; get_column_block(snapshot.column()) == ColumnBlock::count_snapshot; snapshot.next()) {
    const LabelId label = get_column_label(snapshot.column());
    loss.add_label(static_cast<double>(snapshot.value()),
                   seek_value(counts, make_column(ColumnBlock::count, label)) +
                       seek_value(fitted_counts, make_column(ColumnBlock::fitted_count, label)));
  }
  return loss.get_retention(kMaxLostCountFraction);
}

}  // namespace

std::int64_t compute_extra_sample_weight(const TokenizedText& tokens) {
  // Rounding to a power of two makes many rows equal, so that RowPool can intern them.
  const std::size_t sample_weight = kBayesParams.sample_weight_numerator /
                                    (tokens.list.size() + kBayesParams.sample_weight_offset);
  return static_cast<std::int64_t>(std::bit_floor(sample_weight | 1)) - 1;
}

void check_scoring_version(const Totals& totals) {
  const double version = has_scoring_version(totals) ? -totals.fit_parameters.front() : 1;
  if (version != kScoringVersion) {
    throw Error(ErrorCode::unsupported,
                "fitted weights have unsupported scoring version " + format_double(version),
                "Fit the model again, or install the version of connotation that fitted it.",
                "This library has scoring version " + std::to_string(kScoringVersion) + ".");
  }
}

FitParameters FitParameters::from_totals(const Totals& totals) {
  check_scoring_version(totals);
  const bool is_versioned = has_scoring_version(totals);
  auto values = std::span(totals.fit_parameters).subspan(is_versioned ? 1 : 0);
  const auto read_value = [&] {
    const double value = values.empty() ? 0 : values.front();
    values = values.subspan(values.empty() ? 0 : 1);
    return value;
  };
  FitParameters parameters{totals.is_fitted() ? read_value() : 1};
  if (!totals.embedding_set_name.empty()) {
    parameters.unknown_word_rate = read_value();
  }
  while (parameters.labels.size() < totals.labels.size()) {
    parameters.labels.push_back({.bias = read_value(),
                                 .texts = std::max(read_value(), 0.0),
                                 .extra_weight = read_value(),
                                 .text_snapshot = is_versioned ? read_value() : 0});
  }
  return parameters;
}

std::vector<double> FitParameters::serialize() const {
  std::vector<double> values{-kScoringVersion, rare_factor};
  if (unknown_word_rate) {
    values.push_back(*unknown_word_rate);
  }
  for (const LabelParameters& label : labels) {
    values.insert(values.end(), {label.bias, label.texts, label.extra_weight, label.text_snapshot});
  }
  return values;
}

WeightCalculator::WeightCalculator(const LabelSet& labels)
    : neutral_(labels.positive() && labels.negative() ? labels.neutral() : std::nullopt) {}

void WeightCalculator::update(const Totals& totals) {
  const FitParameters parameters = FitParameters::from_totals(totals);
  const double retention = compute_parameter_retention(parameters, totals);
  CONNOTATION_ASSERT(totals.count_trained_labels() >= 2);
  labels_.assign(totals.labels.size(), {});
  priors_.assign(totals.labels.size(), 0);
  untrained_labels_.clear();
  trained_label_count_ = static_cast<double>(totals.count_trained_labels());
  double text_count = 0;
  double extra_weight = 0;
  double mean_size = 0;
  double mean_prior = 0;
  for (std::size_t label = 0; label < labels_.size(); ++label) {
    if (totals.is_trained(label)) {
      const double label_texts =
          static_cast<double>(totals.labels[label].texts) + parameters.labels[label].texts;
      text_count += label_texts;
      extra_weight += static_cast<double>(totals.labels[label].extra_weight) +
                      parameters.labels[label].extra_weight;
      LabelTerms& terms = labels_[label];
      terms.class_weight =
          std::pow(label_texts, kBayesParams.class_size_exponent);  // inverted below
      priors_[label] = kBayesParams.prior_weight * std::log1p(label_texts) +
                       (label == neutral_ ? kBayesParams.neutral_prior_offset : 0);
      mean_size += terms.class_weight / trained_label_count_;
      mean_prior += priors_[label] / trained_label_count_;
    }
  }
  const double smoothing =
      kBayesParams.smoothing *
      std::pow(trained_label_count_ / 2, kBayesParams.smoothing_label_exponent) *
      std::pow(1 + text_count / kBayesParams.smoothing_text_scale,
               kBayesParams.smoothing_text_exponent) *
      text_count / (text_count + kBayesParams.smoothing_half_texts);
  const double score_shrinkage =
      1 - kBayesParams.max_score_shrinkage *
              std::max(1 - kBayesParams.max_unshrunk_texts / text_count, 0.0) /
              (1 + text_count / kBayesParams.score_shrinkage_half_texts);
  for (std::size_t label = 0; label < labels_.size(); ++label) {
    if (LabelTerms& terms = labels_[label]; totals.is_trained(label)) {
      terms.class_weight = mean_size / terms.class_weight;
      terms.smoothing =
          smoothing * std::pow(terms.class_weight, kBayesParams.smoothing_class_weight_exponent);
      priors_[label] = score_shrinkage * (priors_[label] - mean_prior) +
                       retention * parameters.labels[label].bias;
    } else {
      untrained_labels_.push_back(label);
    }
  }
  mean_sample_weight_ = 1 + std::max(extra_weight, 0.0) / text_count;
  rest_smoothing_ =
      smoothing * std::pow(trained_label_count_ - 1, kBayesParams.rest_smoothing_label_exponent);
  const double size_factor = text_count / (text_count + kBayesParams.shrinkage_half_texts);
  support_shrinkage_ = kBayesParams.support_shrinkage * size_factor;
  char_ngram_norm_multiplier_ =
      static_cast<float>(1 + kBayesParams.char_ngram_redundancy * size_factor);
  score_scale_ = score_shrinkage * kBayesParams.score_scale *
                 std::pow(trained_label_count_ / 2, kBayesParams.score_scale_label_exponent);
  rare_factor_ = std::lerp(1.0, parameters.rare_factor, retention);
  parameter_retention_ = retention;
}

// The trained labels without a count all get the same weight, so with many labels most of the work
// is proportional to the few that have one.
FeatureStats WeightCalculator::convert_counts_to_weights(std::span<double> weights) const {
  struct CountedLabel {
    std::size_t label;
    double value;  // the weighted count, and then the log-odds
  };
  std::array<CountedLabel, kMaxLabels> buffer;
  std::size_t counted_size = 0;
  double support = 0;
  double total_count = 0;
  for (std::size_t label = 0; label < weights.size(); ++label) {
    if (weights[label] > 0) {
      const double count = weights[label] * (labels_[label].class_weight / mean_sample_weight_);
      support += weights[label];
      total_count += count;
      buffer[counted_size++] = {label, count};
    }
  }
  support /= mean_sample_weight_;
  if (support == 0) {
    return {0, kBayesParams.unknown_norm_term};
  }
  const std::span<CountedLabel> counted(buffer.data(), counted_size);
  const double absent_count = trained_label_count_ - static_cast<double>(counted_size);

  // Each label's one-vs-rest log-odds, centered on the mean over the trained labels.
  double absent_log_odds = absent_count > 0 ? -std::log(1 + total_count / rest_smoothing_) : 0;
  double mean = absent_count * absent_log_odds;
  for (auto& [label, value] : counted) {
    value = std::log((1 + value / labels_[label].smoothing) /
                     (1 + (total_count - value) / rest_smoothing_));
    mean += value;
  }
  mean /= trained_label_count_;
  absent_log_odds -= mean;
  double sum_of_squares = absent_count * absent_log_odds * absent_log_odds;
  double max_log_odds = absent_count > 0 ? std::max(absent_log_odds, 0.0) : 0;
  for (auto& [label, value] : counted) {
    value -= mean;
    sum_of_squares += value * value;
    max_log_odds = std::max(max_log_odds, value);
  }

  const double rms_log_odds = std::sqrt(sum_of_squares / trained_label_count_);
  const double peak_ratio =
      max_log_odds > 0
          ? std::sqrt(max_log_odds / (rms_log_odds * std::sqrt(trained_label_count_ - 1)))
          : 0;
  const double frequency_damping = raise_to_one_eighth(support);
  const double weight_scale =
      (raise_to_three_quarters(rms_log_odds) + kBayesParams.weight_scale_offset) * peak_ratio /
      frequency_damping * support / (support + support_shrinkage_);
  std::fill(weights.begin(), weights.end(), absent_log_odds * weight_scale);
  for (const std::size_t label : untrained_labels_) {
    weights[label] = 0;
  }
  for (const auto& [label, value] : counted) {
    weights[label] = value * weight_scale;
  }
  return {support, rms_log_odds * rms_log_odds + kBayesParams.min_norm_term};
}

FeatureStats WeightCalculator::compute_weights(SparseRow row, std::span<double> weights) const {
  SparseRowReader reader(row);
  reader.next();
  const auto for_each_label = [&](ColumnBlock block, auto&& visit) {
    for (; get_column_block(reader.column()) == block; reader.next()) {
      const std::size_t label = get_column_label(reader.column());
      if (label < labels_.size() && labels_[label].class_weight > 0) {
        visit(weights[label], static_cast<double>(reader.value()));
      }
    }
  };
  std::fill(weights.begin(), weights.end(), 0.0);
  double count = 0;
  SparseRowReader counts = reader;
  SparseRowReader fitted_counts = reader;
  for (const bool fitted : {false, true}) {
    (fitted ? fitted_counts : counts) = reader;
    for_each_label(fitted ? ColumnBlock::fitted_count : ColumnBlock::count,
                   [&](double& weight, double value) {
                     weight += std::max(value, 0.0);
                     count += std::max(value, 0.0);
                   });
    for_each_label(fitted ? ColumnBlock::fitted_extra_weight : ColumnBlock::extra_weight,
                   [](double& weight, double extra_weight) {
                     weight += weight > 0 ? std::max(extra_weight, 0.0) : 0;
                   });
  }
  const FeatureStats stats = convert_counts_to_weights(weights);

  const auto add_weights = [&](ColumnBlock block, double factor) {
    for_each_label(block, [&](double& weight, double value) { weight += factor * value; });
  };
  if (count > 0 && !is_count_independent_column(reader.column())) {
    const SparseRowReader residuals = reader;
    // The count snapshot follows the residuals, and they rarely fade, so fading is a second pass.
    add_weights(ColumnBlock::fitted_weight, kFittedWeightUnit);
    if (const double retention = compute_residual_retention(reader, counts, fitted_counts);
        retention < 1) {
      reader = residuals;
      add_weights(ColumnBlock::fitted_weight, (retention - 1) * kFittedWeightUnit);
    }
  } else if (count == 1) {
    for (double& weight : weights) {
      weight *= rare_factor_;
    }
  }
  while (!is_count_independent_column(reader.column())) {
    reader.next();
  }
  add_weights(ColumnBlock::self_trained_weight, parameter_retention_ * kSelfTrainedWeightUnit);
  return stats;
}

double get_rms_log_odds(double norm_term) {
  return std::sqrt(std::max(norm_term - kBayesParams.min_norm_term, 0.0));
}

double WeightCalculator::get_score_scale(double norm_term) const {
  return score_scale_ / std::sqrt(norm_term + kBayesParams.text_norm_term);
}

float get_feature_multiplier(const Feature& feature, const TokenizedText& tokens,
                             FeatureStats stats) {
  const float multiplier = kBayesParams.get_type_multiplier(feature.type);
  const float shrunk_multiplier =
      multiplier * get_common_feature_shrinkage(static_cast<float>(stats.support));
  if (feature.type == FeatureType::bigram) {
    return feature.token == 0 || feature.token == tokens.list.size() ? shrunk_multiplier
                                                                     : multiplier;
  }
  if (!is_whole_word(feature.type)) {
    // A highly discriminative length or punctuation feature is an artifact of the sample.
    return shrunk_multiplier / static_cast<float>(std::max(stats.norm_term, 1.0));
  }
  if (tokens.list[feature.token].type == TokenType::emoji) {
    return kBayesParams.emoji_multiplier;
  }
  return tokens.list[feature.token].size <= kBayesParams.max_short_word_bytes ? shrunk_multiplier
                                                                              : multiplier;
}

float get_unknown_word_penalty(const Feature& feature, double support) {
  return support == 0 && is_whole_word(feature.type) ? kBayesParams.unknown_word_penalty : 0;
}

std::span<float> compute_position_multipliers(const TokenizedText& tokens,
                                              PodBuffer<float>& buffer) {
  buffer.clear();
  // Most texts fit in one chunk, so the loop's exit branch is predictable.
  constexpr std::size_t kChunkSize = 32;
  const std::span<float> multipliers(buffer.reserve_tail(tokens.list.size() + kChunkSize),
                                     tokens.list.size() + 1);
  for (std::size_t i = 0; i < multipliers.size(); i += kChunkSize) {
    std::fill_n(&multipliers[i], kChunkSize, 1.0F);
  }
  if (tokens.has_shifter) {
    apply_contrast_multipliers(tokens, kBayesParams.before_shifter_multiplier,
                               kBayesParams.after_shifter_multiplier, multipliers);
  }
  return multipliers;
}

}  // namespace connotation
