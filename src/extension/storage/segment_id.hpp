// Segment identifiers.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "extension/pg/error_boundary.hpp"

namespace connotation::storage {

// A temporary segment is merged away before its own transaction commits. Its pages are in an
// unlogged table, so they cost no WAL and leave no dead tuples among the permanent pages.
enum class Persistence : std::uint8_t { permanent, temporary };

// A UUID that is never reused, so data cached under it stays valid through drops, restores and
// rollbacks. It is random after its first 48 bits, which are the id of the transaction that wrote
// it; header_row_scan.hpp relies on that. Its version field is 7 for a permanent segment (4 if
// 0.1.0 wrote it, with all bits random) and 8 for a temporary one.
struct SegmentId {
  static constexpr std::size_t kVersionByte = 6;
  static constexpr unsigned char kPermanentVersion = 7;
  static constexpr unsigned char kTemporaryVersion = 8;

  pg_uuid_t uuid;

  // Returns a value above the ids of all earlier transactions, and below those of this one.
  static SegmentId make_lower_bound(std::uint64_t transaction_id) {
    SegmentId id{};
    for (std::size_t i = 0; i < kVersionByte; ++i) {
      id.uuid.data[i] = static_cast<unsigned char>(transaction_id >> 8 * (kVersionByte - 1 - i));
    }
    return id;
  }

  static SegmentId generate(Persistence persistence) {
    SegmentId id{*pg::call([] { return DatumGetUUIDP(OidFunctionCall0(F_GEN_RANDOM_UUID)); })};
    const SegmentId prefix =
        make_lower_bound(pg::call([] { return GetTopFullTransactionId().value; }));
    std::memcpy(id.uuid.data, prefix.uuid.data, kVersionByte);
    const unsigned char version =
        persistence == Persistence::temporary ? kTemporaryVersion : kPermanentVersion;
    id.uuid.data[kVersionByte] = version << 4 | (id.uuid.data[kVersionByte] & 0xf);
    return id;
  }

  [[nodiscard]] bool is_temporary() const {
    return uuid.data[kVersionByte] >> 4 == kTemporaryVersion;
  }

  bool operator==(const SegmentId& other) const {
    return std::memcmp(uuid.data, other.uuid.data, UUID_LEN) == 0;
  }
};

// A segment, and the model that errors about it name.
struct SegmentRef {
  std::string model_name;
  SegmentId id;
};

}  // namespace connotation::storage
