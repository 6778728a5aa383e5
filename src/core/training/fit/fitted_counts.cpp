#include "core/training/fit/fitted_counts.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/methods/bayes/weight_calculator.hpp"
#include "core/methods/multi_label/fit_parameters.hpp"
#include "core/training/fit/fitted_rows.hpp"

namespace connotation {
namespace {

// An imported parameter can be any finite number.
std::int64_t convert_to_count(double parameter) {
  return static_cast<std::int64_t>(std::clamp(parameter, 0.0, 1e15));
}

// The result has no token counts, which a single-label fit does not store.
Totals read_fitted_totals(const Settings& settings, const Totals& fit_totals) {
  Totals totals(settings.labels.size());
  if (settings.multi_label) {
    const auto parameters = MultiLabelFitParameters::from_totals(fit_totals);
    for (LabelId label = 0; label < parameters.labels.size(); ++label) {
      totals.get_label(label).texts = convert_to_count(parameters.labels[label].texts);
    }
    totals.get_label(kAllTextsLabel).texts = convert_to_count(parameters.all_texts.texts);
  } else {
    const auto parameters = FitParameters::from_totals(fit_totals);
    for (LabelId label = 0; label < parameters.labels.size(); ++label) {
      totals.get_label(label) = {
          .texts = convert_to_count(parameters.labels[label].texts),
          .extra_weight = convert_to_count(parameters.labels[label].extra_weight)};
    }
  }
  return totals;
}

std::vector<double> add_to_parameters(const Settings& settings, const Totals& fit_totals,
                                      const Totals& delta) {
  if (settings.multi_label) {
    auto parameters = MultiLabelFitParameters::from_totals(fit_totals);
    const auto add = [&](MultiLabelFitParameters::LabelParameters& target, LabelId label) {
      target.texts += static_cast<double>(delta.get_label(label).texts);
      target.tokens += static_cast<double>(delta.get_label(label).tokens);
    };
    for (LabelId label = 0; label < parameters.labels.size(); ++label) {
      add(parameters.labels[label], label);
    }
    add(parameters.all_texts, kAllTextsLabel);
    return parameters.serialize();
  }
  auto parameters = FitParameters::from_totals(fit_totals);
  for (LabelId label = 0; label < parameters.labels.size(); ++label) {
    parameters.labels[label].texts += static_cast<double>(delta.get_label(label).texts);
    parameters.labels[label].extra_weight +=
        static_cast<double>(delta.get_label(label).extra_weight);
  }
  return parameters.serialize();
}

}  // namespace

BulkCounter extract_fitted_counts(const ModelConfigPtr& config, EntryStreamPtr fit_entries,
                                  const Totals& fit_totals) {
  Totals totals = read_fitted_totals(config->settings(), fit_totals);
  const SortedRun counts(
      *transform_stream(std::move(fit_entries), [&](SparseRow row, SparseRowWriter& output) {
        for (SparseRowReader reader(row); reader.next();) {
          const ColumnBlock block = get_column_block(reader.column());
          if (block == ColumnBlock::fitted_count) {
            totals.get_label(get_column_label(reader.column())).add({.tokens = reader.value()});
          }
          if (block == ColumnBlock::fitted_count || block == ColumnBlock::fitted_extra_weight) {
            output.add(reader.column() - to_fitted_column(0), reader.value());
          }
        }
      }));
  BulkCounter counter(config);
  counter.add(totals, *counts.entries());
  return counter;
}

FittedWeights add_fitted_counts(const Settings& settings, EntryStreamPtr fit_entries,
                                const Totals& fit_totals, EntryStreamPtr delta_entries,
                                const Totals& delta_totals) {
  std::vector<EntryStreamPtr> streams;
  streams.push_back(std::move(fit_entries));
  streams.push_back(convert_to_fitted_counts(std::move(delta_entries)));
  return {SortedRun(*merge_streams(std::move(streams))),
          add_to_parameters(settings, fit_totals, delta_totals), fit_totals.embedding_set_name,
          fit_totals.fit_summary};
}

}  // namespace connotation
