#include "core/methods/multi_label/fit_parameters.hpp"

#include <algorithm>
#include <cstddef>

#include "core/methods/bayes/weight_calculator.hpp"

namespace connotation {

MultiLabelFitParameters MultiLabelFitParameters::from_totals(const Totals& totals) {
  check_scoring_version(totals);
  std::size_t next = 1;  // after the version
  const auto read_value = [&](double default_value = 0) {
    return next < totals.fit_parameters.size() ? totals.fit_parameters[next++] : default_value;
  };
  const auto read_label = [&] {
    return LabelParameters{.bias = read_value(),
                           .threshold = std::min(read_value(), 1.0),
                           .texts = std::max(read_value(), 0.0),
                           .tokens = std::max(read_value(), 0.0),
                           .text_snapshot = read_value()};
  };
  MultiLabelFitParameters parameters{
      .rare_factor = read_value(1), .competition = read_value(), .all_texts = read_label()};
  parameters.labels.resize(totals.labels.size());
  std::generate(parameters.labels.begin(), parameters.labels.end(), read_label);
  return parameters;
}

std::vector<double> MultiLabelFitParameters::serialize() const {
  std::vector<double> values{-kScoringVersion, rare_factor, competition};
  const auto write_label = [&](const LabelParameters& label) {
    values.insert(values.end(),
                  {label.bias, label.threshold, label.texts, label.tokens, label.text_snapshot});
  };
  write_label(all_texts);
  std::for_each(labels.begin(), labels.end(), write_label);
  return values;
}

}  // namespace connotation
