#include "extension/triggers/table_counts.hpp"

#include <set>

#include "core/common/ranges.hpp"
#include "extension/backend/free_memory.hpp"
#include "extension/backend/progress_reporter.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/backend/spill_file.hpp"
#include "extension/operations/bulk_untrain.hpp"
#include "extension/operations/train.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/guc_scope.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/segment_merge.hpp"
#include "extension/storage/serialization_check.hpp"
#include "extension/triggers/trigger_table.hpp"

namespace connotation::triggers {

std::vector<SourceTable> lock_source_tables(std::span<const InstalledTrigger> triggers) {
  std::vector<SourceTable> sources;
  for (const InstalledTrigger& trigger : triggers) {
    for (const Oid leaf : list_leaf_tables(trigger.relation, AccessShareLock)) {
      if (pg::get_relation_kind(leaf) == RELKIND_RELATION) {
        sources.push_back({leaf, trigger.arguments});
      }
    }
  }
  return sources;
}

void for_each_source_row(std::span<const SourceTable> sources, const ModelFilter& filter,
                         const std::function<void(const ExampleReader&, TupleTableSlot*)>& visit) {
  const pg::OutputGucScope output_guc_scope;
  for (const SourceTable& source : sources) {
    const pg::TempMemoryContext table_context;
    const TriggerTable table(source.table, AccessShareLock);
    const ExampleReader reader(table.relation(), source.arguments);
    for_each_row(table.relation(), [&](TupleTableSlot* row) {
      if (!filter || filter(reader.model().get_name(row).value_or(""))) {
        visit(reader, row);
      }
    });
  }
}

void for_each_example(std::span<const SourceTable> sources, RowChange change,
                      const ModelFilter& filter,
                      const std::function<void(const ExampleReader&, const RowExample&)>& visit) {
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::latest);
  for_each_source_row(sources, filter, [&](const ExampleReader& reader, TupleTableSlot* row) {
    if (const std::optional<RowExample> example = reader.read(row, change)) {
      visit(reader, *example);
    }
  });
}

std::map<std::string, ModelCounts> count_source_rows(std::span<const SourceTable> sources,
                                                     RowChange change, const ModelFilter& filter) {
  std::map<std::string, ModelCounts> counts;
  backend::ProgressReporter progress;
  for_each_example(
      sources, change, filter, [&](const ExampleReader& /*reader*/, const RowExample& example) {
        const storage::ModelLock& lock = example.lock;
        auto entry = counts.find(lock.model_name());
        if (entry == counts.end()) {
          entry = counts
                      .emplace(lock.model_name(),
                               ModelCounts{
                                   lock, BulkCounter(lock.config(), backend::make_spill_policy())})
                      .first;
        }
        BulkCounter& counter = entry->second.counter;
        if (ranges::any_of(example.labels, [&](LabelId label) {
              return label >= counter.config().labels().size();
            })) {
          storage::throw_concurrent_change(lock.model_name());
        }
        counter.add(example.text, example.labels, backend::get_scoring_state());
        progress.count_text("counted");
        backend::record_counted_bytes(example.text.size());
      });
  return counts;
}

void train_source_rows(std::span<const SourceTable> sources) {
  for (auto& [model_name, counts] : count_source_rows(sources, RowChange::added)) {
    storage::append_segment(counts.lock, storage::SegmentDelta::read_from(
                                             counts.counter, storage::CountOrigin::table_change));
  }
}

// The much slower row-by-row pass is needed only to skip rows that were never trained.
void untrain_source_rows(std::span<const SourceTable> sources) {
  std::set<std::string, std::less<>> drifted_models;
  for (auto& [model_name, counts] : count_source_rows(sources, RowChange::removed)) {
    const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::latest);
    if (!operations::try_subtract_counts(counts.lock, counts.counter)) {
      drifted_models.insert(model_name);
    }
  }
  if (drifted_models.empty()) {
    return;
  }
  for_each_example(
      sources, RowChange::removed,
      [&](std::string_view model_name) { return drifted_models.contains(model_name); },
      [](const ExampleReader& reader, const RowExample& example) {
        if (!try_untrain_example(example)) {
          reader.warn_not_trained(example.lock.model_name());
        }
      });
}

// The model may contain imported pruned counts, but the counts of a source table's rows are never
// pruned, hence MissingFeaturePolicy::fail.
bool try_untrain_example(const RowExample& example) {
  return operations::untrain_text(example.lock, example.text, example.labels,
                                  operations::MissingFeaturePolicy::fail,
                                  storage::CountOrigin::table_change)
      .has_value();
}

}  // namespace connotation::triggers
