#include "extension/storage/erasure_queue.hpp"

#include <string>

#include "extension/storage/corruption.hpp"
#include "extension/storage/extension_oids.hpp"
#include "extension/storage/segment_table.hpp"

namespace connotation::storage {
namespace {

// A new request absorbs a queued one that has at most this many times its keys.
constexpr std::size_t kSizeRatio = 2;

// Visits the latest requests at any isolation level, without predicate locks.
template <typename Visit>
void for_each_request_row(std::string_view model_name, LOCKMODE lock_mode, Visit&& visit) {
  for (HeaderRowScan scan(model_name, SnapshotSelf, lock_mode); scan.next();) {
    if (DatumGetInt16(scan.row()[kSegmentFormat]) == kErasureRequestFormat) {
      visit(scan.row());
    }
  }
}

ErasureRequest read_request(std::string_view model_name, const pg::IndexScanCursor& row) {
  const SegmentRef row_name{std::string(model_name), {*DatumGetUUIDP(row[kSegmentId])}};
  return read_stored(row_name, [&] {
    ByteReader reader(verify_checksum(pg::get_bytes(row[kSegmentHeader])));
    ErasureRequest request;
    if (reader.read_fixed<std::uint8_t>() != 0) {
      std::memcpy(request.blocking_segment.emplace().uuid.data, reader.read_bytes(UUID_LEN).data(),
                  UUID_LEN);
    }
    request.keys = FeatureKeySet::read(reader);
    return request;
  });
}

std::string serialize_request(ErasureRequest& request) {
  std::string bytes;
  write_fixed<std::uint8_t>(bytes, request.blocking_segment ? 1 : 0);
  if (request.blocking_segment) {
    bytes.append(reinterpret_cast<const char*>(request.blocking_segment->uuid.data), UUID_LEN);
  }
  request.keys.write(bytes);
  append_checksum(bytes);
  return bytes;
}

bool is_being_merged(std::string_view model_name, const SegmentId& id) {
  for (SegmentScan scan(model_name, SnapshotSelf); scan.next();) {
    if (scan.id() == id) {
      return scan.row().is_being_deleted();
    }
  }
  return false;
}

}  // namespace

void queue_erasure_request(std::string_view model_name, ErasureRequest request) {
  for_each_request_row(model_name, RowExclusiveLock, [&](pg::IndexScanCursor& row) {
    ErasureRequest queued = read_request(model_name, row);
    if (queued.blocking_segment == request.blocking_segment &&
        (request.keys.has_all_keys() ||
         queued.keys.list_keys().size() <= kSizeRatio * request.keys.list_keys().size()) &&
        row.try_delete()) {
      request.keys.add(queued.keys);
    }
  });
  const SegmentId id = SegmentId::generate(Persistence::permanent);
  pg::OpenRelation(get_extension_oids().segments, RowExclusiveLock)
      .insert({model_name, pg::Value::from_datum(UUIDPGetDatum(&id.uuid)), kErasureRequestFormat,
               pg::Value::from_bytes(serialize_request(request))});
}

bool has_erasure_request(std::string_view model_name) {
  bool found = false;
  for_each_request_row(model_name, AccessShareLock,
                       [&](const pg::IndexScanCursor& /*row*/) { found = true; });
  return found;
}

FeatureKeySet take_erasure_requests(std::string_view model_name) {
  FeatureKeySet keys;
  for_each_request_row(model_name, RowExclusiveLock, [&](pg::IndexScanCursor& row) {
    const ErasureRequest request = read_request(model_name, row);
    const bool is_blocked =
        request.blocking_segment && is_being_merged(model_name, *request.blocking_segment);
    if (!is_blocked && row.try_delete()) {
      keys.add(request.keys);
    }
  });
  return keys;
}

void delete_erasure_requests(const ExclusiveModelLock& lock) {
  for_each_request_row(lock.model_name(), RowExclusiveLock,
                       [](pg::IndexScanCursor& row) { row.remove(); });
}

}  // namespace connotation::storage
