#include "extension/storage/label_thresholds.hpp"

#include <string>

#include "core/classifier/settings.hpp"
#include "core/common/hash.hpp"
#include "extension/storage/extension_oids.hpp"
#include "extension/storage/segment_table.hpp"

namespace connotation::storage {
namespace {

// Never 0.
std::int64_t compute_threshold_digest(std::string_view bytes) {
  return static_cast<std::int64_t>(hash_bytes(bytes) | 1);
}

bool holds_label_thresholds(const pg::IndexScanCursor& row) {
  return DatumGetInt16(row[kSegmentFormat]) == kLabelThresholdsFormat;
}

}  // namespace

LabelThresholds read_label_thresholds(std::string_view model_name, std::int64_t digest) {
  if (digest == 0) {
    return {};
  }
  for (HeaderRowScan scan(model_name, GetActiveSnapshot(), AccessShareLock,
                          pg::OpenRelation::without_predicate_locks);
       scan.next();) {
    if (holds_label_thresholds(scan.row())) {
      if (const std::string_view bytes = pg::get_bytes(scan.row()[kSegmentHeader]);
          compute_threshold_digest(bytes) == digest) {
        ByteReader reader(bytes);
        return decode_label_thresholds(reader);
      }
    }
  }
  throw Error(ErrorCode::corrupt_data, "its label thresholds are not in connotation_segments");
}

std::int64_t insert_label_thresholds(std::string_view model_name,
                                     const LabelThresholds& thresholds) {
  if (thresholds.empty()) {
    return 0;
  }
  std::string bytes;
  encode_label_thresholds(bytes, thresholds);
  const SegmentId id = SegmentId::generate(Persistence::permanent);
  pg::OpenRelation(get_extension_oids().segments, RowExclusiveLock)
      .insert({model_name, pg::Value::from_datum(UUIDPGetDatum(&id.uuid)), kLabelThresholdsFormat,
               pg::Value::from_bytes(bytes)});
  return compute_threshold_digest(bytes);
}

void delete_label_thresholds(std::string_view model_name) {
  for (HeaderRowScan scan(model_name, SnapshotSelf, RowExclusiveLock); scan.next();) {
    if (holds_label_thresholds(scan.row())) {
      scan.row().remove();
    }
  }
}

}  // namespace connotation::storage
