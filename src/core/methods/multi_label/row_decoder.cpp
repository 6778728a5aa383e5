#include "core/methods/multi_label/row_decoder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/common/ranges.hpp"
#include "core/methods/bayes/weight_calculator.hpp"
#include "core/methods/count_loss.hpp"
#include "core/methods/multi_label/fit_parameters.hpp"

namespace connotation {
namespace {

// Fitted thresholds fade to this one.
constexpr double kUnfittedThreshold = 0.5;

// Bounds a parameter of a corrupt model, so that its conversion to an integer is defined.
constexpr double kMaxFittedTotal = 1e15;

// Calls visit(label, value) for the elements of `block`, which must be next in `reader`.
template <typename Visit>
void read_block(SparseRowReader& reader, ColumnBlock block, Visit&& visit) {
  for (; get_column_block(reader.column()) <= block; reader.next()) {
    if (get_column_block(reader.column()) == block) {
      visit(get_column_label(reader.column()), reader.value());
    }
  }
}

}  // namespace

void RowDecoder::Counts::clear() {
  for (const LabelId label : nonzero_labels) {
    by_label[label] = 0;
  }
  nonzero_labels.clear();
  total = 0;
}

void RowDecoder::Counts::add(LabelId label, std::int64_t count) {
  if (count > 0 && label == kAllTextsLabel) {
    total += static_cast<float>(count);
  } else if (count > 0 && label < by_label.size()) {
    if (by_label[label] == 0) {
      nonzero_labels.push_back(label);
    }
    by_label[label] += static_cast<float>(count);
  }
}

void RowDecoder::update(const Totals& totals) {
  const std::size_t label_count = totals.labels.size();
  const auto parameters = MultiLabelFitParameters::from_totals(totals);
  Totals combined_totals(label_count);
  combined_totals.all_texts.emplace(LabelTotals());
  CountLoss loss;
  combined_totals.for_each_label([&](LabelId label, LabelTotals& combined) {
    const auto& fitted = label == kAllTextsLabel ? parameters.all_texts : parameters.labels[label];
    const LabelTotals trained = totals.get_label(label);
    const auto add_fitted = [](std::int64_t total, double addend) {
      return add_checked(total, std::llround(std::min(addend, kMaxFittedTotal)));
    };
    loss.add_label(fitted.text_snapshot, static_cast<double>(trained.texts) + fitted.texts);
    if (trained.texts > 0) {
      combined = {add_fitted(trained.texts, fitted.texts),
                  add_fitted(trained.tokens, fitted.tokens)};
    }
  });
  // The biases offset the fitted weights, so both must fade at the same rate.
  const double retention = loss.get_retention(kMaxLostCountFraction);
  parameter_retention_ = static_cast<float>(retention);
  rare_factor_ = static_cast<float>(std::lerp(1.0, parameters.rare_factor, retention));
  competition_ = static_cast<float>(parameters.competition);
  count_weights_ = CountWeights(combined_totals);

  fitted_labels_.clear();
  unfitted_labels_.clear();
  fitted_biases_.assign(label_count, 0);
  count_biases_.assign(label_count, -std::numeric_limits<float>::infinity());
  thresholds_.assign(totals.is_fitted() ? label_count : 0,
                     std::numeric_limits<double>::quiet_NaN());
  for (LabelId label = 0; label < label_count; ++label) {
    const auto& fitted = parameters.labels[label];
    if (totals.is_trained(label)) {
      (fitted.is_fitted() ? fitted_labels_ : unfitted_labels_).push_back(label);
      count_biases_[label] = static_cast<float>(count_weights_.get_bias(label));
      fitted_biases_[label] = static_cast<float>(fitted.bias);
    }
    if (fitted.is_fitted()) {
      thresholds_[label] = std::lerp(kUnfittedThreshold, fitted.threshold, retention);
    }
  }
  counts_ = snapshot_ = {std::vector<float>(label_count), {}};
}

void RowDecoder::add_count_weights(const Counts& counts, float fitted_factor, float unfitted_factor,
                                   std::span<float> weights) const {
  const auto add_labels = [&](std::span<const LabelId> labels, float factor) {
    for (const LabelId label : factor != 0 ? labels : labels.first(0)) {
      weights[label] +=
          factor * count_weights_.get_weight(label, counts.by_label[label], counts.total);
    }
  };
  add_labels(fitted_labels_, fitted_factor);
  add_labels(unfitted_labels_, unfitted_factor);
}

float RowDecoder::compute_retention() const {
  CountLoss loss;
  loss.add_label(snapshot_.total, counts_.total);
  for (const LabelId label : snapshot_.nonzero_labels) {
    loss.add_label(snapshot_.by_label[label], counts_.by_label[label]);
  }
  return static_cast<float>(loss.get_retention(kMaxLostCountFraction));
}

bool RowDecoder::equals_snapshot() const {
  return counts_.total == snapshot_.total &&
         counts_.nonzero_labels.size() == snapshot_.nonzero_labels.size() &&
         !ranges::any_of(counts_.nonzero_labels, [&](LabelId label) {
           return counts_.by_label[label] != snapshot_.by_label[label];
         });
}

RowDecoder::RowStats RowDecoder::add_weights(SparseRow row, float multiplier, bool is_common,
                                             std::span<float> weights) {
  SparseRowReader reader(row);
  const auto add_stored_weights = [&](SparseRowReader& elements, ColumnBlock block, float factor) {
    read_block(elements, block, [&](LabelId label, std::int64_t value) {
      if (label < weights.size()) {
        weights[label] += factor * kMultiLabelWeightUnit * static_cast<float>(value);
      }
    });
  };
  reader.next();
  counts_.clear();
  snapshot_.clear();
  for (const ColumnBlock block : {ColumnBlock::count, ColumnBlock::fitted_count}) {
    read_block(reader, block,
               [&](LabelId label, std::int64_t count) { counts_.add(label, count); });
  }
  SparseRowReader fitted_weights = reader;
  read_block(reader, ColumnBlock::count_snapshot,
             [&](LabelId label, std::int64_t count) { snapshot_.add(label, count); });
  add_stored_weights(reader, ColumnBlock::self_trained_weight, multiplier * parameter_retention_);
  if (counts_.total == 0) {
    return {};
  }

  const auto get_count_factor = [&](const Counts& counts) {
    return multiplier * (is_common ? get_common_feature_shrinkage(counts.total) : 1);
  };
  const float count_factor = get_count_factor(counts_);
  if (snapshot_.total == 0) {
    add_count_weights(counts_, count_factor * (counts_.total == 1 ? rare_factor_ : 1), count_factor,
                      weights);
    return {counts_.total};
  }
  const float retention = compute_retention();
  add_stored_weights(fitted_weights, ColumnBlock::fitted_weight, multiplier * retention);
  if (equals_snapshot()) {
    add_count_weights(counts_, 0, count_factor, weights);
  } else {
    add_count_weights(counts_, count_factor, count_factor, weights);
    add_count_weights(snapshot_, -retention * get_count_factor(snapshot_), 0, weights);
  }
  return {counts_.total, retention};
}

}  // namespace connotation
