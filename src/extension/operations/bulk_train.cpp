#include "extension/operations/bulk_train.hpp"

#include <optional>
#include <string>

#include "core/common/message_format.hpp"
#include "core/features/negation_grammar.hpp"
#include "core/training/starter_corpus.hpp"
#include "extension/backend/spill_file.hpp"
#include "extension/operations/partial_counts.hpp"
#include "extension/pg/error_boundary.hpp"
#include "extension/pg/spi.hpp"
#include "extension/storage/extension_oids.hpp"
#include "extension/storage/model_reader.hpp"
#include "extension/storage/segment_merge.hpp"

namespace connotation::operations {
namespace {

// Consumes `counter`, and returns its number of texts.
std::int64_t store_counts(const storage::ModelLock& lock, BulkCounter& counter) {
  const Totals& totals = counter.totals();
  const std::uint64_t encoded_bytes = counter.estimate_encoded_bytes();
  const SpilledRuns runs = counter.take_spilled_runs();
  std::vector<EntryStreamPtr> streams;
  streams.push_back(counter.take_unspilled_entries());
  for (const std::unique_ptr<SpilledRun>& run : runs) {
    streams.push_back(run->entries());
  }
  storage::append_segment(lock, {merge_streams(std::move(streams)), totals, encoded_bytes});
  return totals.texts();
}

}  // namespace

// The counting is done by the aggregate connotation_count, so that it can use parallel workers.
std::int64_t train_from_query(const storage::ModelLock& lock, const ExampleQuery& query) {
  const Oid schema = storage::get_extension_oids().schema;
  const std::string aggregate = pg::call(
      [&] { return quote_qualified_identifier(get_namespace_name(schema), "connotation_count"); });
  const std::string model = pg::to_server_encoding(pg::quote_sql_literal(lock.model_name()));
  backend::schedule_spill_cleanup();
  CounterReceiver receiver;
  std::optional<std::string> bytes;
  pg::run_select("SELECT " + aggregate + "(body, label, " + model + "::pg_catalog.text) FROM " +
                     query.from_item(),
                 [&](const Datum* values, const bool* nulls) {
                   if (!nulls[0]) {
                     bytes = pg::get_bytes(values[0]);
                   }
                 });
  if (!bytes) {
    return 0;
  }
  if (bytes->empty()) {
    return store_counts(lock, receiver.get_counter());
  }
  // The whole query ran in a parallel worker.
  auto [runs, remainder] = read_partial_counts(*bytes);
  BulkCounter counter(std::make_shared<ModelConfig>(remainder.settings()),
                      backend::make_spill_policy());
  counter.add(remainder.totals(), *remainder.entries(), std::move(runs));
  return store_counts(lock, counter);
}

std::int64_t load_starter_corpus(const storage::MaintenanceLock& lock) {
  const LabelSet& labels = lock.config()->labels();
  if (!labels.positive() || !labels.negative()) {
    throw Error(
        ErrorCode::invalid_argument,
        "model " + quote_value(lock.model_name()) + " has no positive and negative label",
        "Create the model with the default labels, or with positive_label and negative_label.",
        "The model's labels are " + quote_value_list(labels.names()) + ".");
  }
  if (storage::read_current_totals(lock).has_starter) {
    return 0;
  }
  if (const LanguageConfig& language = lock.config()->settings().language; !is_english(language)) {
    pg::report_message(WARNING, ERRCODE_WARNING,
                       "the starter corpus is English, but model " +
                           quote_value(lock.model_name()) + " has the locale " +
                           quote_value(language.locale),
                       "Train the model on texts in its own language. connotation_reset removes "
                       "the starter, with all other training.");
  }
  CountAccumulator accumulator = count_starter_corpus(lock.config());
  storage::SegmentDelta delta = storage::SegmentDelta::take_from(accumulator);
  delta.totals.has_starter = true;
  const std::int64_t text_count = delta.totals.texts();
  storage::append_segment(lock, std::move(delta));
  return text_count;
}

}  // namespace connotation::operations
