// The table connotation_segments, which has the header of each segment.
//
// A model is a log-structured merge (LSM) tree of counts: the sum of immutable segments, each a
// header row and a sorted run of pages. MVCC decides which segments a statement sees. Only the text
// of an entry can change, by erasure.hpp, which also queues its unfinished work in this table.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/classifier/settings.hpp"
#include "core/format/page.hpp"
#include "core/format/totals.hpp"
#include "extension/storage/content_id.hpp"
#include "extension/storage/count_origin.hpp"
#include "extension/storage/header_row_scan.hpp"
#include "extension/storage/model_lock.hpp"
#include "extension/storage/segment_id.hpp"

namespace connotation::storage {

// The `format` of rows that are not segments; see erasure_queue.hpp and label_thresholds.hpp.
inline constexpr std::int16_t kErasureRequestFormat = 0;
inline constexpr std::int16_t kLabelThresholdsFormat = -1;

struct SegmentHeader : SegmentRef {
  RunSize size;
  Totals totals;  // fitted weights are stored in a segment of their own, which has no counts
  CountOrigin origin = CountOrigin::unknown;
  ContentId content = ContentId::from_segment_id(id);
};

// Scans the segments of one model, in no particular order. `model_name` must outlive the scan.
class SegmentScan {
 public:
  SegmentScan(std::string_view model_name, Snapshot snapshot, LOCKMODE lock_mode = AccessShareLock,
              pg::OpenRelation::PredicateLocking locking = pg::OpenRelation::with_predicate_locks);

  bool next();
  [[nodiscard]] pg::IndexScanCursor& row() { return rows_.row(); }
  [[nodiscard]] SegmentId id() const;
  [[nodiscard]] SegmentRef segment() const { return {std::string(model_name_), id()}; }

  // Throws if the header is corrupt or was not written under `settings`.
  [[nodiscard]] SegmentHeader read_header(const Settings& settings) const;

 private:
  std::string_view model_name_;
  HeaderRowScan rows_;
};

// Reads under the active snapshot.
std::vector<SegmentHeader> list_segments(std::string_view model_name, const Settings& settings);

// Whether the active snapshot sees a segment that was counted without preprocessing.
bool has_unpreprocessed_segment(std::string_view model_name,
                                pg::OpenRelation::PredicateLocking locking);

void write_segment(const ModelLock& lock, const Settings& settings, EntryStream& entries,
                   const Totals& totals, Persistence persistence = Persistence::permanent,
                   CountOrigin origin = CountOrigin::direct,
                   PageLayout layout = PageLayout::standard, std::optional<ContentId> content = {});

}  // namespace connotation::storage
