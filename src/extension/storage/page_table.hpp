// The tables connotation_pages and connotation_drafts, which hold the pages of permanent and of
// temporary segments.
#pragma once

#include <cstdint>
#include <span>

#include "core/format/page.hpp"
#include "extension/pg/relation.hpp"
#include "extension/storage/segment_id.hpp"

namespace connotation::storage {

enum PageColumn : std::uint8_t { kPageSegment, kPageLastKey, kPageData };

// Feature keys are unsigned and bigint is signed. Flipping the top bit preserves their order.
inline std::int64_t encode_last_key(std::uint64_t key) {
  return static_cast<std::int64_t>(key ^ (1ULL << 63));
}
inline std::uint64_t decode_last_key(Datum bigint) {
  return static_cast<std::uint64_t>(DatumGetInt64(bigint)) ^ (1ULL << 63);
}

// Opens the table that holds the pages of segment `id`, for reading.
pg::OpenRelation open_page_table(const SegmentId& id);

// `snapshot` must outlive the stream.
EntryStreamPtr read_segment(const SegmentRef& segment, Snapshot snapshot);

RunSize insert_pages(const SegmentId& id, EntryStream& entries, PageLayout layout);

// Rewrites the pages that cover the ascending `keys` with redact_page(). The current transaction
// must have locked the segment's header.
void redact_pages(const SegmentRef& segment, std::span<const std::uint64_t> keys);

// The current transaction must have deleted the segment's header.
void delete_pages(const SegmentId& id);

}  // namespace connotation::storage
