#include "extension/operations/fit.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "core/training/trained_texts.hpp"
#include "extension/backend/progress_reporter.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/backend/spill_file.hpp"
#include "extension/operations/bulk_untrain.hpp"
#include "extension/operations/count_origin.hpp"
#include "extension/operations/example_store.hpp"
#include "extension/operations/trigger_checks.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/segment_merge.hpp"
#include "extension/storage/segment_replace.hpp"

namespace connotation::operations {
namespace {

constexpr int kMinFitKilobytes = 1 << 10;
constexpr int kDefaultFitKilobytes = std::min<int>(kDefaultFitMemoryBytes >> 10, MAX_KILOBYTES);

int fit_kilobytes = kDefaultFitKilobytes;

// Returns a matcher that ignores labels, for a multi-label model.
TrainedTextMatcher make_text_matcher(const Model& model) {
  storage::ModelReader reader = model.make_reader();
  reader.exclude_fitted_weights();
  Totals totals(reader.totals().labels.size());
  totals.all_texts = reader.totals().all_texts;
  const EntryStreamPtr entries =
      transform_stream(reader.entries(), [](SparseRow row, SparseRowWriter& output) {
        for (SparseRowReader columns(row); columns.next();) {
          if (columns.column() == make_column(ColumnBlock::count, kAllTextsLabel)) {
            output.add(columns.column(), columns.value());
          }
        }
      });
  return {reader.config(), *entries, std::move(totals)};
}

// A label without counts cannot be predicted, so it is trained on its examples, in the model and in
// `classifier`. That excludes a label that another transaction has trained since the query began.
// A text that a multi-label model already has only gains the new labels.
void train_new_labels(const Model& model, const storage::MaintenanceLock& lock,
                      const ExampleSource& examples, Classifier& classifier) {
  Totals totals = classifier.totals();
  const Totals current_totals = storage::read_current_totals(lock);
  const Settings& settings = lock.config()->settings();
  BulkCounter counter(lock.config(), backend::make_spill_policy());
  backend::ProgressReporter progress;
  const bool is_model_empty = totals.texts() <= 0 && current_totals.texts() <= 0;
  // A trigger would untrain a source table's text without the labels that it gained here.
  const bool can_extend_texts = settings.multi_label && !is_model_empty &&
                                summarize_origins(model.name(), settings).table_totals.empty();
  std::optional<TrainedTextMatcher> matcher;
  examples([&](const Example& example) {
    std::vector<LabelId> new_labels;
    std::copy_if(example.labels.begin(), example.labels.end(), std::back_inserter(new_labels),
                 [&](LabelId label) {
                   return !totals.is_trained(label) && !current_totals.is_trained(label);
                 });
    if (!is_model_empty && new_labels.empty()) {
      return;
    }
    if (can_extend_texts && !matcher) {
      matcher.emplace(make_text_matcher(model));
    }
    ScoringState& state = backend::get_scoring_state();
    const bool is_trained = matcher && matcher->try_match(example.text, LabelList(), state);
    counter.add(example.text, is_trained ? LabelList(std::move(new_labels)) : example.labels,
                state);
    progress.count_text("counted");
  });
  if (counter.totals().empty()) {
    return;
  }
  if (matcher) {
    // Cancels the second count of the matched texts under kAllTextsLabel.
    CountAccumulator& matches = matcher->matches();
    counter.add(negate_totals(matches.totals()), *negate_entries(matches.counts().drain()));
  }
  storage::append_segment(lock, storage::SegmentDelta::read_from(counter));
  totals.add(counter.totals());
  classifier.feature_table().add(*counter.entries());
  classifier.set_totals(std::move(totals));
}

bool has_unequal_weights(const ExampleSource& examples) {
  std::optional<double> previous_weight;
  bool are_unequal = false;
  examples([&](const Example& example) {
    are_unequal = are_unequal || previous_weight.value_or(example.weight) != example.weight;
    previous_weight = example.weight;
  });
  return are_unequal;
}

}  // namespace

std::int64_t fit_model(const Model& model, const ExampleQuery& query, const FitOptions& options) {
  const auto exclusive_lock =
      options.replace ? std::optional(model.lock<storage::ExclusiveModelLock>()) : std::nullopt;
  auto lock = model.lock<storage::MaintenanceLock>();
  check_can_fit(lock.config()->method());

  // The queries run under this snapshot, so they can use the model that `replace` deletes.
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  if (exclusive_lock) {
    check_not_auto_trained(lock, "replace", "Call connotation_refresh, or fit without replace.");
    storage::delete_all_segments(*exclusive_lock);
    lock = model.lock<storage::MaintenanceLock>();  // without legacy counts, the steps can differ
  }
  const ModelConfig& config = *lock.config();
  const std::optional<NamedEmbeddingSet> embeddings = open_embedding_set(options.embeddings);
  AuxiliaryData auxiliary = make_auxiliary_data(embeddings);
  if (options.unlabelled_query) {
    auxiliary.unlabelled_texts = [&](const TextVisitor& visit) {
      options.unlabelled_query->run(visit);
    };
  }
  ExampleStore store;
  query.run(config.settings(), [&](const Example& example) {
    if (count_words(config.tokenize(example.text, backend::get_scoring_state())) > 0) {
      store.add(example);
    }
  });
  const ExampleSource examples = [&](const ExampleVisitor& visit) { store.read(visit); };
  // The counts are read under the query's snapshot: a row deleted since would be treated as an
  // untrained example, whose tokens the fit stores.
  Classifier classifier =
      options.replace ? Classifier(lock.config()) : load_count_classifier(model);
  train_new_labels(model, lock, examples, classifier);
  fit_and_store_weights(lock, classifier, examples, std::move(auxiliary), options.class_weight);
  return static_cast<std::int64_t>(store.size());
}

Classifier load_count_classifier(const Model& model) {
  storage::ModelReader reader = model.make_reader();
  reader.exclude_fitted_weights();
  return {reader.config(), *reader.entries(), reader.totals(), reader.size().entries};
}

void fit_and_store_weights(const storage::MaintenanceLock& lock, Classifier& classifier,
                           const ExampleSource& examples, AuxiliaryData auxiliary,
                           ClassWeight class_weight) {
  std::uint64_t unlabelled_text_count = 0;
  const TextSource unlabelled_texts = auxiliary.unlabelled_texts;
  if (unlabelled_texts) {
    auxiliary.unlabelled_texts = [&](const TextVisitor& visit) {
      unlabelled_texts([&](std::string_view text) {
        ++unlabelled_text_count;
        visit(text);
      });
    };
  }
  backend::ProgressReporter progress;
  FittedWeights fitted = fit_weights(
      classifier, examples, [&](const std::string& step) { progress.report_step(step); },
      get_fit_memory_bytes(), auxiliary, class_weight);
  fitted.summary.has_row_weights = has_unequal_weights(examples);
  fitted.summary.unlabelled_text_count = unlabelled_text_count;
  fitted.summary.timestamp = GetCurrentTimestamp();
  storage::replace_fitted_weights(lock, fitted);
}

AuxiliaryData make_auxiliary_data(const std::optional<NamedEmbeddingSet>& embeddings) {
  return embeddings ? AuxiliaryData{&embeddings->set, embeddings->name} : AuxiliaryData{};
}

std::size_t get_fit_memory_bytes() { return static_cast<std::size_t>(fit_kilobytes) << 10; }

void define_fit_memory_guc() {
  DefineCustomIntVariable(
      "connotation.fit_memory", "Sets the maximum memory that a fit or a cross-validation uses.",
      "A fit that needs more uses a sample of its rows and their most frequent features.",
      &fit_kilobytes, kDefaultFitKilobytes, kMinFitKilobytes, MAX_KILOBYTES, PGC_SUSET, GUC_UNIT_KB,
      nullptr, nullptr, nullptr);
}

}  // namespace connotation::operations
