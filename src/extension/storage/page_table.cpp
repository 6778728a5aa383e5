#include "extension/storage/page_table.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "extension/pg/index_scan.hpp"
#include "extension/storage/corruption.hpp"
#include "extension/storage/extension_oids.hpp"

namespace connotation::storage {
namespace {

pg::TableRef get_page_table(const SegmentId& id) {
  return id.is_temporary() ? get_extension_oids().temporary_pages : get_extension_oids().pages;
}

// A PageSource that reads a batch of pages at a time, and keeps no scan open between batches.
class PageScan {
 public:
  PageScan(const SegmentId& id, Snapshot snapshot) : id_(id), snapshot_(snapshot) {}

  std::string_view operator()() {
    if (next_index_ == page_count_) {
      read_batch();
    }
    return next_index_ < page_count_ ? pages_[next_index_++] : std::string_view();
  }

 private:
  static constexpr std::size_t kPagesPerBatch = 32;

  void read_batch() {
    const pg::TempMemoryContext temp_context;
    pg::OpenRelation table = open_page_table(id_);
    pg::IndexScanCursor row(table, snapshot_,
                            {pg::make_equal_condition(id_.uuid),
                             pg::make_at_least_condition(encode_last_key(next_key_))});
    for (next_index_ = page_count_ = 0; page_count_ < kPagesPerBatch && row.next();) {
      pages_[page_count_++] = pg::get_bytes(row[kPageData]);
      next_key_ = decode_last_key(row[kPageLastKey]) + 1;
    }
  }

  SegmentId id_;
  Snapshot snapshot_;
  std::uint64_t next_key_ = 0;
  std::array<std::string, kPagesPerBatch> pages_;
  std::size_t page_count_ = 0;
  std::size_t next_index_ = 0;
};

void insert_page(pg::OpenRelation& table, const SegmentId& id, std::string_view page,
                 std::uint64_t last_key) {
  const pg::Value data = pg::Value::from_bytes(page);
  table.insert({pg::Value::from_datum(UUIDPGetDatum(&id.uuid)), encode_last_key(last_key), data});
  pfree(DatumGetPointer(data.value));
}

}  // namespace

// Counts are inserted and deleted with their header, so predicate locks on headers cover them.
pg::OpenRelation open_page_table(const SegmentId& id) {
  return {get_page_table(id), AccessShareLock, pg::OpenRelation::without_predicate_locks};
}

EntryStreamPtr read_segment(const SegmentRef& segment, Snapshot snapshot) {
  return read_pages(PageScan(segment.id, snapshot),
                    [segment](const Error& error) { return name_corrupt_object(error, segment); });
}

RunSize insert_pages(const SegmentId& id, EntryStream& entries, PageLayout layout) {
  pg::OpenRelation table(get_page_table(id), RowExclusiveLock);
  return write_pages(
      entries,
      [&](std::string_view page, std::uint64_t last_key) {
        insert_page(table, id, page, last_key);
      },
      layout);
}

void redact_pages(const SegmentRef& segment, std::span<const std::uint64_t> keys) {
  const pg::TempMemoryContext temp_context;
  pg::call([] { CommandCounterIncrement(); });  // an earlier call can have written one of the pages
  const pg::ScanCondition in_segment = pg::make_equal_condition(segment.id.uuid);
  pg::OpenRelation table(get_page_table(segment.id), RowExclusiveLock);
  pg::IndexScanCursor row(table, SnapshotSelf, {in_segment, pg::make_at_least_condition(0)});
  read_stored(segment, [&] {
    while (!keys.empty()) {
      row.restart({in_segment, pg::make_at_least_condition(encode_last_key(keys.front()))});
      const PageView page(row.next() ? pg::get_bytes(row[kPageData]) : std::string_view());
      const std::size_t key_count =
          std::upper_bound(keys.begin() + 1, keys.end(), page.last_key()) - keys.begin();
      const std::string redacted = redact_page(page, keys.first(key_count));
      row.remove();
      insert_page(table, segment.id, redacted, page.last_key());
      keys = keys.subspan(key_count);
    }
  });
}

void delete_pages(const SegmentId& id) {
  pg::OpenRelation table(get_page_table(id), RowExclusiveLock);
  for (pg::IndexScanCursor row(table, SnapshotSelf, {pg::make_equal_condition(id.uuid)});
       row.next();) {
    row.remove();
  }
}

}  // namespace connotation::storage
