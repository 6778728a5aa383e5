#include "extension/operations/bulk_untrain.hpp"

#include <algorithm>

#include "core/common/ranges.hpp"
#include "extension/storage/erasure.hpp"
#include "extension/storage/model_reader.hpp"
#include "extension/storage/segment_merge.hpp"

namespace connotation::operations {
namespace {

bool contains_counts(std::string_view model_name, BulkCounter& counter) {
  storage::ModelReader reader(model_name);
  reader.exclude_fitted_weights();
  Totals remaining = reader.totals();
  remaining.add(negate_totals(counter.totals()));
  if (remaining.texts() < 0 ||
      ranges::any_of(remaining.labels, [](const LabelTotals& label) { return label.texts < 0; })) {
    return false;
  }
  std::vector<EntryStreamPtr> streams;
  streams.push_back(reader.entries());
  streams.push_back(negate_entries(counter.entries()));
  return !has_negative_count(*merge_streams(std::move(streams)));
}

}  // namespace

EntryStreamPtr negate_entries(EntryStreamPtr entries) {
  return transform_stream(std::move(entries), [](SparseRow row, SparseRowWriter& output) {
    for (SparseRowReader reader(row); reader.next();) {
      output.add(reader.column(), -reader.value());
    }
  });
}

Totals negate_totals(Totals totals) {
  totals.for_each_label([](LabelId /*id*/, LabelTotals& label) {
    label = {-label.texts, -label.tokens, -label.extra_weight};
  });
  totals.has_unpruned_counts = false;
  return totals;
}

bool has_negative_count(EntryStream& entries) {
  while (const FeatureEntry* entry = entries.next()) {
    for (SparseRowReader reader(entry->row);
         reader.next() && get_column_block(reader.column()) == ColumnBlock::count;) {
      if (reader.value() < 0) {
        return true;
      }
    }
  }
  return false;
}

bool try_subtract_counts(const storage::ModelLock& lock, BulkCounter& counter) {
  if (counter.totals().empty()) {
    return true;
  }
  if (!contains_counts(lock.model_name(), counter)) {
    return false;
  }
  FeatureKeySet& untrained_keys = storage::schedule_erasure(lock);
  for (const EntryStreamPtr entries = counter.entries();
       const FeatureEntry* entry = entries->next();) {
    untrained_keys.add(entry->key);
  }
  storage::append_segment(lock,
                          {negate_entries(counter.entries()), negate_totals(counter.totals()),
                           counter.estimate_encoded_bytes(), storage::CountOrigin::table_change});
  return true;
}

}  // namespace connotation::operations
