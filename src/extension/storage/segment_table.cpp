#include "extension/storage/segment_table.hpp"

#include "core/common/assert.hpp"
#include "core/common/message_format.hpp"
#include "extension/storage/corruption.hpp"
#include "extension/storage/extension_oids.hpp"
#include "extension/storage/page_table.hpp"

namespace connotation::storage {

SegmentScan::SegmentScan(std::string_view model_name, Snapshot snapshot, LOCKMODE lock_mode,
                         pg::OpenRelation::PredicateLocking locking)
    : model_name_(model_name), rows_(model_name, snapshot, lock_mode, locking) {}

bool SegmentScan::next() {
  while (rows_.next()) {
    if (const std::int16_t format = DatumGetInt16(rows_.row()[kSegmentFormat]);
        format != kErasureRequestFormat && format != kLabelThresholdsFormat) {
      return true;
    }
  }
  return false;
}

SegmentId SegmentScan::id() const { return {*DatumGetUUIDP(rows_.row()[kSegmentId])}; }

SegmentHeader SegmentScan::read_header(const Settings& settings) const {
  return read_stored(segment(), [&] {
    check_format_version(DatumGetInt16(rows_.row()[kSegmentFormat]));
    ByteReader reader(verify_checksum(pg::get_bytes(rows_.row()[kSegmentHeader])));
    const auto stored_hash = reader.read_fixed<std::uint64_t>();
    SegmentHeader header{
        segment(), {reader.read_varint(), reader.read_varint()}, Totals::read(reader)};
    if (!reader.at_end()) {  // 0.1.0 ends the header here
      const auto origin = reader.read_fixed<std::uint8_t>();
      if (origin > static_cast<std::uint8_t>(CountOrigin::table_scan)) {
        throw_corrupt_data("The header has the unknown origin " + std::to_string(origin) + ".");
      }
      header.origin = static_cast<CountOrigin>(origin);
    }
    if (!reader.at_end()) {
      header.content = {{reader.read_fixed<std::uint64_t>(), reader.read_fixed<std::uint64_t>()}};
    }
    const std::uint64_t settings_hash = settings.compute_fingerprint(header.totals.labels.size());
    if (stored_hash != settings_hash) {
      throw_corrupt_data("The header was written under settings with hash " +
                         format_hex(stored_hash) + ", but the model's settings have hash " +
                         format_hex(settings_hash) + ".");
    }
    return header;
  });
}

std::vector<SegmentHeader> list_segments(std::string_view model_name, const Settings& settings) {
  std::vector<SegmentHeader> segments;
  for (SegmentScan scan(model_name, GetActiveSnapshot()); scan.next();) {
    segments.push_back(scan.read_header(settings));
  }
  return segments;
}

// All of a model's segments have the same steps, so the first one decides.
bool has_unpreprocessed_segment(std::string_view model_name,
                                pg::OpenRelation::PredicateLocking locking) {
  SegmentScan scan(model_name, GetActiveSnapshot(), AccessShareLock, locking);
  return scan.next() && DatumGetInt16(scan.row()[kSegmentFormat]) == kBaseFormatVersion;
}

void write_segment(const ModelLock& lock, const Settings& settings, EntryStream& entries,
                   const Totals& totals, Persistence persistence, CountOrigin origin,
                   PageLayout layout, std::optional<ContentId> content) {
  CONNOTATION_ASSERT(lock.is_held());
  CONNOTATION_ASSERT(totals.labels.size() <= settings.labels.size());
  const SegmentId id = SegmentId::generate(persistence);
  const std::int16_t format_version = settings.preprocess.empty() && !settings.multi_label
                                          ? kBaseFormatVersion
                                          : kPreprocessFormatVersion;
  const RunSize size = insert_pages(id, entries, layout);
  std::string header;
  write_fixed(header, settings.compute_fingerprint(totals.labels.size()));
  write_varint(header, size.entries);
  write_varint(header, size.bytes);
  totals.write(header);
  write_fixed(header, static_cast<std::uint8_t>(origin));
  if (content) {
    write_fixed(header, content->words[0]);
    write_fixed(header, content->words[1]);
  }
  append_checksum(header);
  pg::OpenRelation(get_extension_oids().segments, RowExclusiveLock)
      .insert({lock.model_name(), pg::Value::from_datum(UUIDPGetDatum(&id.uuid)), format_version,
               pg::Value::from_bytes(header)});
}

}  // namespace connotation::storage
