// Counts all rows of source tables in bulk, for the changes that fire no row trigger.
//
// A source is an auto-train trigger on a table that has rows, so not on a partitioned one. The
// caller must hold a lock that keeps the tables' committed rows and their counts from changing.
// Rows are read under the latest snapshot: the triggers apply changes to a table's current rows,
// not to those that an older snapshot sees.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/training/bulk_counter.hpp"
#include "extension/triggers/example_reader.hpp"

namespace connotation::triggers {

struct SourceTable {
  Oid table;
  TriggerArguments arguments;
};

// Returns the leaf tables of `triggers`, locked in AccessShareLock.
std::vector<SourceTable> lock_source_tables(std::span<const InstalledTrigger> triggers);

// Selects models by name. An empty filter selects all.
using ModelFilter = std::function<bool(std::string_view model_name)>;

// Unlike the other functions here, this reads under the active snapshot.
void for_each_source_row(std::span<const SourceTable> sources, const ModelFilter& filter,
                         const std::function<void(const ExampleReader&, TupleTableSlot*)>& visit);

void for_each_example(std::span<const SourceTable> sources, RowChange change,
                      const ModelFilter& filter,
                      const std::function<void(const ExampleReader&, const RowExample&)>& visit);

struct ModelCounts {
  storage::ModelLock lock;
  BulkCounter counter;
};

// Returns the counts by model name.
std::map<std::string, ModelCounts> count_source_rows(std::span<const SourceTable> sources,
                                                     RowChange change,
                                                     const ModelFilter& filter = {});

void train_source_rows(std::span<const SourceTable> sources);

// Skips, with a warning, rows that were never trained.
void untrain_source_rows(std::span<const SourceTable> sources);

// Returns false if the counts of the text are missing.
bool try_untrain_example(const RowExample& example);

}  // namespace connotation::triggers
