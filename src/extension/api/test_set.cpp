#include "extension/api/test_set.hpp"

#include <span>

#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"
#include "extension/api/arguments.hpp"
#include "extension/backend/progress_reporter.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/operations/example_store.hpp"
#include "extension/operations/fit.hpp"

namespace connotation::api {

TestSet::TestSet(const pg::FunctionArgs& args)
    : model_(open_model_argument(args, 1, AccessLevel::classify)),
      config_(model_.get_config()),
      query_(get_query_argument(args, 0)),
      label_names_(config_->labels().names()) {}

LabelId TestSet::add_unknown_label(std::string_view name) {
  check_label_size(name);
  const auto [entry, is_new] = unknown_labels_.emplace(normalize_name(name), label_names_.size());
  if (is_new) {
    if (unknown_labels_.size() > kMaxLabels) {
      throw Error(ErrorCode::limit_exceeded,
                  "the query has more than " + std::to_string(kMaxLabels) + " labels that model " +
                      quote_value(model_.name()) + " lacks",
                  "The second column of the query must be the label.");
    }
    label_names_.emplace_back(name);
  }
  return entry->second;
}

void TestSet::classify_rows(const PredictionVisitor& visit) {
  bool is_first_row = true;
  query_.run(
      settings(),
      [&](const Example& example) {
        is_first_row = false;
        Classifier& classifier = model_.get_classifier();
        visit(example, classifier, classifier.predict(example.text, backend::get_scoring_state()));
      },
      [&](std::string_view name, std::string_view text) {
        // Swapped columns are an error. A later text can equal a label by chance.
        const LabelSet& labels = config_->labels();
        return is_first_row && labels.find(text) ? labels.parse(name, text).value()
                                                 : add_unknown_label(name);
      });
  if (!unknown_labels_.empty()) {
    pg::report_message(WARNING, ERRCODE_WARNING,
                       "model " + quote_value(model_.name()) + " lacks the " +
                           describe_labels(std::span(label_names_).last(unknown_labels_.size())),
                       "The rows that have such a label count as wrong. Correct the label, or add "
                       "it with connotation_alter and train it.");
  }
}

void TestSet::cross_validate_rows(const pg::FunctionArgs& args,
                                  const PredictionVisitor& visit) const {
  const int fold_count = pg::require_argument(args.get_int4(2), "folds");
  const bool should_fit = pg::require_argument(args.get_bool(3), "fit");
  check_folds(fold_count);
  if (should_fit) {
    check_can_fit(config_->method());
  }
  operations::ExampleStore store;
  query_.run(settings(), [&](const Example& example) { store.add(example); });
  const std::optional<operations::NamedEmbeddingSet> embeddings =
      should_fit ? operations::open_embedding_set(std::nullopt) : std::nullopt;
  backend::ProgressReporter progress;
  cross_validate(
      config_, [&](const ExampleVisitor& visit_example) { store.read(visit_example); }, fold_count,
      should_fit, visit, [&](const std::string& step) { progress.report_step(step); },
      operations::get_fit_memory_bytes(), operations::make_auxiliary_data(embeddings));
}

}  // namespace connotation::api
