#include "extension/operations/duplicate_counts.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <span>

#include "core/training/fit/fitted_counts.hpp"
#include "core/training/starter_corpus.hpp"
#include "core/training/trained_texts.hpp"
#include "extension/backend/progress_reporter.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/backend/spill_file.hpp"
#include "extension/operations/bulk_untrain.hpp"
#include "extension/operations/segment_sums.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/page_table.hpp"
#include "extension/storage/segment_replace.hpp"

namespace connotation::operations {
namespace {

std::int64_t count_tokens(const Totals& totals) {
  return totals.all_texts
             ? totals.all_texts->tokens
             : std::transform_reduce(totals.labels.begin(), totals.labels.end(), std::int64_t{0},
                                     std::plus(), std::mem_fn(&LabelTotals::tokens));
}

// Returns the sum of `segments` without the starter corpus, which has most short phrases. The
// smaller corpus of 0.1.0 cannot be subtracted.
BulkCounter sum_without_starter(const storage::ModelLock& lock,
                                std::span<const SegmentHeader> segments) {
  BulkCounter starter(lock.config());
  if (sum_totals(lock, segments, nullptr).has_starter) {
    for_each_starter_example(lock.config()->labels(), [&](const Example& example) {
      starter.add(example.text, example.labels, backend::get_scoring_state());
    });
  }
  BulkCounter* const subtrahend =
      starter.totals().empty() || has_negative_count(*sum_entries(segments, &starter)) ? nullptr
                                                                                       : &starter;
  BulkCounter sum(lock.config(), backend::make_spill_policy());
  sum.add(sum_totals(lock, segments, subtrahend), *sum_entries(segments, subtrahend));
  return sum;
}

// Returns the part of `counts` that came from the table's rows.
//
// Some rows match by chance, so there is no result unless the matches make up half of the table or
// of `counts`. A chance match can also take counts that a trained row then lacks, so the result is
// all of `counts` if the table has them all.
std::optional<BulkCounter> find_duplicates(const storage::ModelLock& lock, BulkCounter counts,
                                           std::span<const SegmentHeader> table_segments,
                                           const ExampleSource& table_examples) {
  if (counts.totals().texts() <= 0) {
    return std::nullopt;
  }
  TrainedTextMatcher matcher(lock.config(), *counts.entries(), counts.totals());
  backend::ProgressReporter progress;
  table_examples([&](const Example& example) {
    matcher.try_match(example.text, example.labels, backend::get_scoring_state());
    progress.count_text("compared");
  });
  CountAccumulator& matches = matcher.matches();
  const Totals table_totals = sum_totals(lock, table_segments, nullptr);
  const bool has_overlap = matcher.has_exhausted_feature() &&
                           2 * count_tokens(matches.totals()) >=
                               std::min(count_tokens(counts.totals()), count_tokens(table_totals));
  // The rows of a pruned model lack counts, and so do not match. A much larger table could have all
  // of its counts without having its texts.
  const bool may_be_pruned_table =
      counts.totals().pruned && table_totals.texts() <= 2 * counts.totals().texts();
  if ((has_overlap || may_be_pruned_table) &&
      !has_negative_count(*sum_entries(table_segments, &counts))) {
    return counts;
  }
  if (!has_overlap) {
    return std::nullopt;
  }
  BulkCounter duplicates(lock.config());
  duplicates.add(matches.totals(), *matches.counts().drain());
  return duplicates;
}

}  // namespace

void subtract_duplicate_counts(const storage::ExclusiveModelLock& lock,
                               const ExampleSource& table_examples) {
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  const SegmentsByOrigin segments = list_segments_by_origin(lock);
  if (auto duplicates = find_duplicates(lock, sum_without_starter(lock, segments.direct),
                                        segments.table, table_examples)) {
    keep_positive_counts(lock, segments.direct, &*duplicates);
  }
  if (!segments.fitted) {
    return;
  }
  const SegmentHeader& fit = *segments.fitted;
  const auto read_fit = [&] { return storage::read_segment(fit, GetActiveSnapshot()); };
  if (auto duplicates =
          find_duplicates(lock, extract_fitted_counts(lock.config(), read_fit(), fit.totals),
                          segments.table, table_examples)) {
    storage::replace_fitted_weights(
        lock, add_fitted_counts(lock.config()->settings(), read_fit(), fit.totals,
                                negate_entries(duplicates->entries()),
                                negate_totals(duplicates->totals())));
  }
}

}  // namespace connotation::operations
