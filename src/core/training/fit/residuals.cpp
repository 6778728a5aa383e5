#include "core/training/fit/residuals.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>

#include "core/common/interrupt.hpp"
#include "core/format/column_layout.hpp"
#include "core/format/sparse_row.hpp"
#include "core/training/fit/fitted_rows.hpp"

namespace connotation {
namespace {

// Subtracts the mean from `values`, so that labels outside the fit are not favored or penalized.
void subtract_mean(std::span<double> values) {
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / std::ssize(values);
  for (double& value : values) {
    value -= mean;
  }
}

// Sets `residuals` to those of the vocabulary's `column`, for each of `labels`.
void compute_column_residuals(Ensemble& ensemble, const Coefficients& coefficients,
                              std::span<const LabelId> labels, std::uint32_t column,
                              std::span<double> residuals) {
  Vectorizer& vectorizer = ensemble.vectorizer;
  const Vocabulary::Entry& feature = vectorizer.vocabulary().entries()[column];
  const WeightCacheEntry& bayes_weights = vectorizer.get_weights(feature.key);
  for (std::size_t label_index = 0; label_index < labels.size(); ++label_index) {
    residuals[label_index] =
        coefficients[kSvmMargin] * feature.scale * ensemble.svm.get_weight(column, label_index) +
        (coefficients[kVocabularyBayesScore] - 1) *
            get_lane(bayes_weights.label_weights(), labels[label_index]);
  }
  vectorizer.add_starter_weights(feature.key, coefficients[kStarterPrior], residuals);
  subtract_mean(residuals);
}

}  // namespace

std::vector<double> compute_residual_biases(Ensemble& ensemble, const Coefficients& coefficients,
                                            std::span<const LabelId> labels) {
  std::vector<double> biases(labels.size());
  std::transform(labels.begin(), labels.end(), biases.begin(), [&](LabelId label) {
    return (coefficients[kClassPrior] - 1) * ensemble.vectorizer.calculator().prior(label);
  });
  subtract_mean(biases);
  return biases;
}

EntryStreamPtr make_residual_entries(Ensemble& ensemble, const Coefficients& coefficients,
                                     std::span<const LabelId> labels,
                                     const FeatureTable& feature_table) {
  return make_callback_stream([&ensemble, &coefficients, labels, &feature_table,
                               columns = sort_columns_by_key(ensemble.vectorizer.vocabulary()),
                               next = std::size_t{0},
                               residuals = std::vector<double>(labels.size()),
                               row = std::string()](FeatureEntry& entry) mutable {
    for (row.clear(); row.empty() && next < columns.size(); ++next) {
      check_interrupt_at(next);
      const auto [key, column] = columns[next];
      compute_column_residuals(ensemble, coefficients, labels, column, residuals);
      SparseRowWriter writer(row);
      for (std::size_t label_index = 0; label_index < labels.size(); ++label_index) {
        writer.add(make_column(ColumnBlock::fitted_weight, labels[label_index]),
                   std::lrint(residuals[label_index] / kFittedWeightUnit));
      }
      if (!row.empty()) {
        write_count_snapshot(feature_table, key, writer);
      }
      const Vocabulary::Entry& feature = ensemble.vectorizer.vocabulary().entries()[column];
      entry = {key, feature.type, feature.text, row};
    }
    return !row.empty();
  });
}

}  // namespace connotation
