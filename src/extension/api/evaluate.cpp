// SQL functions that evaluate a model on the labelled rows of a query.
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "core/common/message_format.hpp"
#include "core/evaluation/metrics.hpp"
#include "core/evaluation/precision_recall_curve.hpp"
#include "extension/api/arguments.hpp"
#include "extension/api/bar_chart.hpp"
#include "extension/api/test_set.hpp"

namespace connotation::api {
namespace {

constexpr std::array kReportedThresholds{0.0, 0.1, 0.2, 0.3, 0.4,  0.5,
                                         0.6, 0.7, 0.8, 0.9, 0.95, 0.99};

// The labels that connotation_classify_multi returns.
LabelList get_answer(const Classifier& classifier, const Prediction* prediction,
                     std::optional<double> threshold) {
  return prediction != nullptr ? LabelList(classifier.select_labels(*prediction, threshold))
                               : LabelList();
}

// The same, except that a single-label model does not abstain below its threshold.
LabelList get_forced_answer(const Classifier& classifier, const Prediction* prediction,
                            std::optional<double> threshold = {}) {
  if (prediction == nullptr || classifier.config().settings().multi_label) {
    return get_answer(classifier, prediction, threshold);
  }
  const std::optional<LabelId> label =
      threshold ? prediction->get_top_label()
                : prediction->predict_label(0, classifier.config().settings().label_thresholds);
  return label ? LabelList(*label) : LabelList();
}

// The result of connotation_evaluate, connotation_evaluate_multi or a cross-validation.
class EvaluationSummary {
 public:
  explicit EvaluationSummary(std::optional<double> threshold = {}) : threshold_(threshold) {}

  void operator()(const Example& example, const Classifier& classifier,
                  const Prediction* prediction) {
    forced_metrics_.add(example.labels, get_forced_answer(classifier, prediction, threshold_));
    metrics_.add(example.labels, get_answer(classifier, prediction, threshold_));
    if (const auto label = prediction != nullptr ? prediction->get_top_label() : std::nullopt) {
      calibration_error_.add(prediction->probability(*label), example.labels.contains(*label));
    }
  }

  [[nodiscard]] pg::Value return_row(const pg::FunctionArgs& args) const {
    pg::ResultSet(args).add({metrics_.texts(), forced_metrics_.accuracy(),
                             forced_metrics_.macro_f1(), metrics_.coverage(),
                             metrics_.micro_precision(), calibration_error_.get()});
    return pg::return_void();
  }

  [[nodiscard]] pg::Value return_multi_label_row(const pg::FunctionArgs& args) const {
    pg::ResultSet(args).add(
        {metrics_.texts(), metrics_.micro_f1(), metrics_.macro_f1(), metrics_.accuracy()});
    return pg::return_void();
  }

 private:
  std::optional<double> threshold_;
  ClassificationMetrics metrics_;
  ClassificationMetrics forced_metrics_;
  CalibrationError calibration_error_;
};

EvaluationSummary evaluate_model(const pg::FunctionArgs& args) {
  TestSet test_set(args);
  EvaluationSummary summary(get_threshold_argument(args, 2));
  test_set.classify_rows(std::ref(summary));
  return summary;
}

EvaluationSummary cross_validate_model(const pg::FunctionArgs& args) {
  EvaluationSummary summary;
  TestSet(args).cross_validate_rows(args, std::ref(summary));
  return summary;
}

// Common labels can give a high coverage and precision while a rare one is missed entirely. Warns,
// and returns true, if that is so for a label of the model.
bool warn_about_missed_label(const TestSet& test_set, double threshold,
                             const ClassificationMetrics& metrics) {
  constexpr double kMinCoverage = 0.5;
  constexpr double kMaxRecall = 0.1;
  const auto& labels = metrics.labels();
  std::optional<LabelId> missed;
  for (LabelId label = 0; label < std::min(labels.size(), test_set.settings().labels.size());
       ++label) {
    if (labels[label].recall() < kMaxRecall &&
        labels[label].actual > (missed ? labels[*missed].actual : 0)) {
      missed = label;
    }
  }
  if (!missed || metrics.coverage() < kMinCoverage) {
    return false;
  }
  pg::report_message(WARNING, ERRCODE_WARNING,
                     "at threshold " + format_double(threshold) + ", the model finds " +
                         std::to_string(labels[*missed].correct) + " of the " +
                         std::to_string(labels[*missed].actual) + " texts with label " +
                         quote_value(test_set.label_names()[*missed]),
                     "Coverage and precision are over all labels. For one label, call "
                     "connotation_thresholds(query, model, label).");
  return true;
}

LabelId get_label_argument(const pg::FunctionArgs& args, int index, const LabelSet& labels) {
  const std::optional<LabelId> label =
      labels.parse(pg::require_argument(args.get_text(index), "label"));
  if (!label) {
    throw Error(ErrorCode::invalid_argument, R"(argument "label" must not be blank)", "",
                "The model's labels are " + quote_value_list(labels.names()) + ".");
  }
  return *label;
}

// The bar is solid up to the lower confidence bound, and dotted up to the observed precision.
std::string format_precision_bar(const PrecisionRecallCurve::Point& point) {
  std::string bar =
      format_ratio_bar(compute_ratio(static_cast<double>(point.correct), point.texts));
  const std::size_t solid_length =
      std::min(bar.size(), format_ratio_bar(point.min_precision).size());
  std::fill(bar.begin() + static_cast<std::ptrdiff_t>(solid_length), bar.end(), '.');
  return bar;
}

}  // namespace

SQL_FUNCTION(connotation_evaluate_0_2) { return evaluate_model(args).return_row(args); }

SQL_FUNCTION(connotation_evaluate_multi) {
  return evaluate_model(args).return_multi_label_row(args);
}

SQL_FUNCTION(connotation_cross_validate_0_2) { return cross_validate_model(args).return_row(args); }

SQL_FUNCTION(connotation_cross_validate_multi) {
  return cross_validate_model(args).return_multi_label_row(args);
}

SQL_FUNCTION(connotation_report_0_2) {
  TestSet test_set(args);
  ClassificationMetrics metrics;
  test_set.classify_rows(
      [&](const Example& example, const Classifier& classifier, const Prediction* prediction) {
        metrics.add(example.labels, get_forced_answer(classifier, prediction));
      });
  pg::ResultSet rows(args);
  for (LabelId label = 0; label < metrics.labels().size(); ++label) {
    if (const auto& counts = metrics.labels()[label]; !counts.empty()) {
      rows.add({test_set.label_names()[label], counts.actual, counts.precision(), counts.recall(),
                counts.f1()});
    }
  }
  return pg::return_void();
}

SQL_FUNCTION(connotation_confusion_0_2) {
  TestSet test_set(args);
  if (test_set.settings().multi_label) {
    throw Error(ErrorCode::unsupported,
                "model " + quote_value(test_set.model_name()) +
                    " is multi-label, so it has no confusion matrix",
                "Call connotation_report for the precision and recall of each label.");
  }
  constexpr LabelId kNoPrediction = kMaxLabels;  // sorts last
  std::map<std::pair<LabelId, LabelId>, std::int64_t> text_counts;
  test_set.classify_rows(
      [&](const Example& example, const Classifier& classifier, const Prediction* prediction) {
        const LabelList answer = get_forced_answer(classifier, prediction);
        ++text_counts[{example.label(), answer.empty() ? kNoPrediction : answer.get_single()}];
      });
  const std::vector<std::string>& names = test_set.label_names();
  pg::ResultSet rows(args);
  for (const auto& [labels, text_count] : text_counts) {
    const auto [actual, predicted] = labels;
    rows.add({names[actual], predicted == kNoPrediction ? pg::Value() : pg::Value(names[predicted]),
              text_count});
  }
  return pg::return_void();
}

SQL_FUNCTION(connotation_thresholds_0_2) {
  TestSet test_set(args);
  std::array<ClassificationMetrics, kReportedThresholds.size()> metrics;
  test_set.classify_rows([&](const Example& example, const Classifier& classifier,
                             const Prediction* prediction) {
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      metrics[i].add(example.labels, get_answer(classifier, prediction, kReportedThresholds[i]));
    }
  });
  pg::ResultSet rows(args);
  bool has_warned = false;
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    has_warned =
        has_warned || warn_about_missed_label(test_set, kReportedThresholds[i], metrics[i]);
    const OptionalRatio coverage = metrics[i].coverage();
    const OptionalRatio precision = metrics[i].micro_precision();
    rows.add({kReportedThresholds[i], coverage, precision, format_ratio_bar(coverage),
              format_ratio_bar(precision)});
  }
  return pg::return_void();
}

SQL_FUNCTION(connotation_label_curve) {
  TestSet test_set(args);
  const LabelId label = get_label_argument(args, 2, test_set.settings().labels);
  PrecisionRecallCurve curve;
  test_set.classify_rows([&](const Example& example, const Classifier& /*classifier*/,
                             const Prediction* prediction) {
    const bool has_probability = prediction != nullptr && std::isfinite(prediction->scores[label]);
    curve.add(has_probability ? std::optional(prediction->probability(label)) : std::nullopt,
              example.labels.contains(label));
  });
  pg::ResultSet rows(args);
  for (const PrecisionRecallCurve::Point& point : curve.list_points()) {
    rows.add({point.threshold, point.texts, point.precision, point.recall,
              format_precision_bar(point), format_ratio_bar(point.recall), point.min_precision,
              point.correct});
  }
  return pg::return_void();
}

}  // namespace connotation::api
