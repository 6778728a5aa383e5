#include "extension/triggers/refit.hpp"

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "core/common/message_format.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/operations/count_origin.hpp"
#include "extension/operations/example_store.hpp"
#include "extension/operations/fit.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/pg/subtransaction.hpp"
#include "extension/storage/embedding_table.hpp"
#include "extension/triggers/body_expression.hpp"

namespace connotation::triggers {
namespace {

// A refresh cannot read the texts of other training, such as label names or the starter. A fit to
// fewer rows than this holds none out, and is usually worse than an earlier fit to those texts.
constexpr std::size_t kMinRefitExamples = 20;

struct RefitRows {
  operations::ExampleStore labelled;
  operations::ExampleStore unlabelled;
  std::set<LabelId> labels;
  std::int64_t failed_row_count = 0;
};

// The trigger never evaluates the text of an unlabelled row, so a body_expression can fail on one.
void add_unlabelled_row(const ExampleReader& reader, TupleTableSlot* row, RefitRows& rows) {
  std::optional<std::string_view> text;
  if (!reader.body().is_expression()) {
    text = reader.get_text(row);
  } else if (!pg::try_in_subtransaction([&] { text = reader.get_text(row); }, is_permanent_error)) {
    ++rows.failed_row_count;
  }
  if (text) {
    rows.unlabelled.add({*text, LabelList()});
  }
}

void read_refit_rows(const storage::ModelLock& lock, std::span<const SourceTable> sources,
                     bool with_unlabelled, RefitRows& rows) {
  const ModelConfig& config = *lock.config();
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::latest);
  for_each_source_row(
      sources, [&](std::string_view name) { return name == lock.model_name(); },
      [&](const ExampleReader& reader, TupleTableSlot* row) {
        const std::optional<LabelList> labels = reader.get_labels(row, config.settings());
        if (!labels) {
          if (with_unlabelled) {
            add_unlabelled_row(reader, row, rows);
          }
        } else if (const std::optional<std::string_view> text = reader.get_text(row);
                   text && count_words(config.tokenize(*text, backend::get_scoring_state())) > 0) {
          rows.labelled.add({*text, *labels});
          rows.labels.insert(labels->begin(), labels->end());
        }
      });
  if (rows.failed_row_count > 0) {
    pg::report_message(NOTICE, ERRCODE_SUCCESSFUL_COMPLETION,
                       "self-training skips the unlabelled rows on which body_expression fails: " +
                           std::to_string(rows.failed_row_count));
  }
}

void report_fit_kept(const operations::Model& model, const std::string& reason,
                     const char* hint = "") {
  pg::report_message(
      NOTICE, ERRCODE_SUCCESSFUL_COMPLETION,
      "model " + quote_value(model.name()) + " keeps its fitted weights, because " + reason, hint);
}

// Returns the embedding set that `model_name` was fitted with, if it is still loaded.
std::optional<operations::NamedEmbeddingSet> reopen_embedding_set(std::string_view model_name,
                                                                  const std::string& set_name) {
  if (set_name.empty()) {
    return std::nullopt;
  }
  if (!storage::find_embedding_header(set_name)) {
    pg::report_message(NOTICE, ERRCODE_SUCCESSFUL_COMPLETION,
                       "model " + quote_value(model_name) +
                           " is fitted without embeddings, because the set " +
                           quote_value(set_name) + " is not loaded");
    return std::nullopt;
  }
  return operations::open_embedding_set(set_name);
}

}  // namespace

void refit_model(const operations::Model& model, std::span<const SourceTable> sources,
                 const Totals& fit_totals) {
  const auto lock = model.lock<storage::ExclusiveModelLock>();
  const bool has_other_training = operations::summarize_origins(lock).direct_text_count > 0;
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  const FitSummary& last_fit = fit_totals.fit_summary;
  if (last_fit.has_row_weights) {
    report_fit_kept(model, "only the query of its fit has the row weights",
                    "Call connotation_fit with that query.");
    return;
  }
  RefitRows rows;
  read_refit_rows(lock, sources, last_fit.unlabelled_text_count > 0, rows);
  if (const bool is_multi_label = lock.config()->settings().multi_label;
      rows.labels.size() < (is_multi_label ? 1U : 2U)) {
    report_fit_kept(
        model, is_multi_label ? "its table has no label" : "its table has fewer than two labels");
    return;
  }
  if (rows.labelled.size() < kMinRefitExamples && has_other_training) {
    report_fit_kept(model,
                    "it has other training and fewer than " + std::to_string(kMinRefitExamples) +
                        " labelled rows",
                    "Call connotation_fit with a query of both the rows and the other texts.");
    return;
  }
  // Rows can have been labelled or deleted since. With far fewer, unlabelled_query read another
  // table.
  if (2 * (rows.labelled.size() + rows.unlabelled.size()) < last_fit.unlabelled_text_count) {
    report_fit_kept(model, "its table has far fewer rows than the unlabelled_query of its fit",
                    "Call connotation_fit with that query.");
    return;
  }
  const auto embeddings = reopen_embedding_set(model.name(), fit_totals.embedding_set_name);
  AuxiliaryData auxiliary = operations::make_auxiliary_data(embeddings);
  if (rows.unlabelled.size() > 0) {
    auxiliary.unlabelled_texts = [&](const TextVisitor& visit) {
      rows.unlabelled.read([&](const Example& example) { visit(example.text); });
    };
  }
  Classifier classifier = operations::load_count_classifier(model);
  operations::fit_and_store_weights(
      lock, classifier, [&](const ExampleVisitor& visit) { rows.labelled.read(visit); },
      std::move(auxiliary), last_fit.is_balanced ? ClassWeight::balanced : ClassWeight::none);
}

}  // namespace connotation::triggers
