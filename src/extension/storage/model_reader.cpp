#include "extension/storage/model_reader.hpp"

#include "core/format/feature_removal.hpp"
#include "core/training/count_accumulator.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/storage/corruption.hpp"
#include "extension/storage/page_table.hpp"
#include "extension/storage/pending_table.hpp"
#include "extension/storage/serialization_check.hpp"
#include "extension/storage/settings_table.hpp"

namespace connotation::storage {
namespace {

// A negative count is a count too: the totals of an export must be the sum of its entries.
bool lacks_counts(SparseRow row) {
  for (SparseRowReader reader(row); reader.next();) {
    const ColumnBlock block = get_column_block(reader.column());
    if (block == ColumnBlock::count || block == ColumnBlock::fitted_count) {
      return false;
    }
  }
  return true;
}

}  // namespace

ModelReader::ModelReader(std::string_view model_name)
    : config_(get_model_config(model_name)),
      segments_(list_segments(model_name, config_->settings())),
      totals_(config_->labels().size()) {
  if (may_have_pending_rows()) {
    CountAccumulator accumulator(config_);
    for (PendingScan scan(model_name, GetActiveSnapshot()); scan.next();) {
      accumulator.add(scan.read_update(), backend::get_scoring_state());
    }
    totals_ = accumulator.totals();
    const SortedRun& run = pending_counts_.emplace(*accumulator.counts().drain());
    size_ = run.size().entries > 0 ? run.size() : RunSize();
  }
  for (const SegmentHeader& segment : segments_) {
    read_stored(model_name, [&] { totals_.add(segment.totals); });
    size_ += segment.size;
  }
}

EntryStreamPtr ModelReader::entries() const {
  std::vector<EntryStreamPtr> streams;
  if (pending_counts_) {
    streams.push_back(pending_counts_->entries());
  }
  for (const SegmentHeader& segment : segments_) {
    streams.push_back(read_segment(segment, GetActiveSnapshot()));
  }
  EntryStreamPtr sum = merge_streams(std::move(streams));
  return totals_.is_fitted() ? remove_features(std::move(sum), lacks_counts) : std::move(sum);
}

void ModelReader::exclude_fitted_weights() {
  std::erase_if(segments_, [](const SegmentHeader& segment) { return segment.totals.is_fitted(); });
  totals_.clear_fit();
}

Totals read_current_totals(const MaintenanceLock& lock) {
  return read_checking_latest(
      lock.model_name(), [&] { return ModelReader(lock.model_name()).totals(); },
      [](const Totals& latest, const Totals& visible) {
        return latest.empty() == visible.empty() && latest.has_starter == visible.has_starter;
      });
}

}  // namespace connotation::storage
