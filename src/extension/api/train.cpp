// SQL functions that train, untrain and fit.
#include "extension/operations/train.hpp"
#include "core/common/message_format.hpp"
#include "extension/api/arguments.hpp"
#include "extension/operations/bulk_train.hpp"
#include "extension/operations/fit.hpp"
#include "extension/operations/trigger_checks.hpp"
#include "extension/pg/snapshot.hpp"

namespace connotation::api {

SQL_FUNCTION(connotation_train_0_2) {
  const auto lock = open_model_argument(args, 2, AccessLevel::train).lock<storage::ModelLock>();
  const auto example = get_example_arguments(args, 0, lock.config()->settings());
  if (!example) {
    return std::nullopt;
  }
  return static_cast<std::int32_t>(operations::train_text(lock, example->text, example->labels));
}

SQL_FUNCTION(connotation_untrain_0_2) {
  const auto lock = open_model_argument(args, 2, AccessLevel::train).lock<storage::ModelLock>();
  operations::check_not_auto_trained(lock, "untrain");
  const Settings& settings = lock.config()->settings();
  const auto example = get_example_arguments(args, 0, settings);
  if (!example) {
    return std::nullopt;
  }
  const std::optional<std::size_t> word_count = operations::untrain_text(
      lock, example->text, example->labels, operations::MissingFeaturePolicy::skip_if_pruned);
  if (!word_count) {
    throw Error(
        ErrorCode::invalid_argument,
        "model " + quote_value(lock.model_name()) + " was not trained on " +
            quote_value(example->text) + " with " +
            describe_labels(list_label_names(settings.labels, example->labels)),
        settings.multi_label
            ? "Untrain a text with all the labels that it was trained with, and only as often."
            : "Untrain a text with the label that it was trained with, and only as often.");
  }
  return static_cast<std::int32_t>(*word_count);
}

SQL_FUNCTION(connotation_train_from_0_2) {
  const operations::Model model = open_model_argument(args, 1, AccessLevel::train);
  const operations::ExampleQuery query = get_query_argument(args, 0);
  const auto lock = model.lock<storage::ModelLock>();
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  return operations::train_from_query(lock, query);
}

SQL_FUNCTION(connotation_load_starter_0_2) {
  return operations::load_starter_corpus(
      open_model_argument(args, 0, AccessLevel::train).lock<storage::MaintenanceLock>());
}

SQL_FUNCTION(connotation_fit_0_2) {
  const operations::Model model = open_model_argument(args, 1, AccessLevel::manage);
  const operations::ExampleQuery query =
      get_query_argument(args, 0, operations::WeightColumn::optional);
  operations::FitOptions options{
      .embeddings = args.get_text(2),
      .class_weight = parse_class_weight(args.get_text(4).value_or("none")),
      .replace = pg::require_argument(args.get_bool(5), "replace")};
  if (const std::optional<std::string_view> unlabelled_query = args.get_bytes(3)) {
    options.unlabelled_query.emplace(*unlabelled_query);
  }
  return operations::fit_model(model, query, options);
}

}  // namespace connotation::api
