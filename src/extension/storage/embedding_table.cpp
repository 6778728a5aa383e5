#include "extension/storage/embedding_table.hpp"

#include <cstdint>

#include "core/common/message_format.hpp"
#include "core/format/codec.hpp"
#include "extension/pg/index_scan.hpp"
#include "extension/pg/lock_owner.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/extension_oids.hpp"

namespace connotation::storage {
namespace {

enum VectorColumn : std::uint8_t { kName, kPage, kData };

constexpr std::int64_t kHeaderPage = 0;

// Returns read(), and adds the set's name to an error about corrupt data.
template <typename Read>
auto read_stored_set(std::string_view name, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.code != ErrorCode::corrupt_data) {
      throw;
    }
    throw Error(error.code, "embedding set " + quote_value(name) + " is corrupt",
                "Load it again, or drop it with connotation_drop_embeddings.", error.detail,
                error.location);
  }
}

EmbeddingHeader parse_header_row(const pg::IndexScanCursor& row) {
  return read_stored_set(pg::get_text(row[kName]),
                         [&] { return EmbeddingHeader::parse(pg::get_bytes(row[kData])); });
}

}  // namespace

std::vector<EmbeddingSetSummary> list_embedding_sets() {
  std::vector<EmbeddingSetSummary> sets;
  pg::OpenRelation table(get_extension_oids().vectors, AccessShareLock);
  for (pg::IndexScanCursor row(table, GetActiveSnapshot(), {}); row.next();) {
    if (DatumGetInt64(row[kPage]) == kHeaderPage) {
      sets.push_back({std::string(pg::get_text(row[kName])), parse_header_row(row)});
    }
  }
  return sets;
}

std::optional<EmbeddingHeader> find_embedding_header(std::string_view name) {
  pg::OpenRelation table(get_extension_oids().vectors, AccessShareLock);
  pg::IndexScanCursor row(table, GetActiveSnapshot(),
                          {pg::make_equal_condition(name), pg::make_equal_condition(kHeaderPage)});
  return row.next() ? std::optional(parse_header_row(row)) : std::nullopt;
}

std::optional<EmbeddingSet> load_embedding_set(std::string_view name) {
  const std::optional<EmbeddingHeader> header = find_embedding_header(name);
  if (!header) {
    return std::nullopt;
  }
  pg::OpenRelation table(get_extension_oids().vectors, AccessShareLock);
  pg::IndexScanCursor row(
      table, GetActiveSnapshot(),
      {pg::make_equal_condition(name), pg::make_at_least_condition(kHeaderPage + 1)});
  std::string page;
  const auto get_next_page = [&]() -> std::string_view {
    if (!row.next()) {
      return {};
    }
    const pg::TempMemoryContext temp_context;
    return page = pg::get_bytes(row[kData]);
  };
  return read_stored_set(name, [&] { return read_embedding_pages(*header, get_next_page); });
}

EmbeddingLock::EmbeddingLock() {
  const Oid table = get_extension_oids().vectors;
  const pg::LockOwnerScope owner(CurTransactionResourceOwner);
  pg::call([&] {
    PreventCommandIfReadOnly("a change to an embedding set");
    LockRelationOid(table, ShareUpdateExclusiveLock);
  });
  if (is_subscriber()) {
    throw Error(ErrorCode::wrong_state,
                "cannot change an embedding set on a logical replication subscriber",
                "Change it on the publisher.");
  }
}

void insert_embedding_set(const EmbeddingLock& /*lock*/, std::string_view name,
                          const EmbeddingHeader& header, const pg::BytesTuplestore& pages) {
  pg::OpenRelation table(get_extension_oids().vectors, RowExclusiveLock);
  const auto insert_page = [&](std::string_view page, std::int64_t page_number) {
    const pg::Value data = pg::Value::from_bytes(page);
    table.insert({name, page_number, data});
    pfree(DatumGetPointer(data.value));
  };
  insert_page(header.serialize(), kHeaderPage);
  pages.read(insert_page);
}

bool delete_embedding_set(const EmbeddingLock& /*lock*/, std::string_view name) {
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  pg::OpenRelation table(get_extension_oids().vectors, RowExclusiveLock);
  bool has_rows = false;
  for (pg::IndexScanCursor row(table, SnapshotAny, {pg::make_equal_condition(name)}); row.next();) {
    const bool is_current = row.is_visible_to(SnapshotSelf);
    if (is_current != row.is_visible_to(GetActiveSnapshot())) {
      throw Error(ErrorCode::concurrent_change,
                  "could not serialize access due to a concurrent change of embedding set " +
                      quote_value(name),
                  "The transaction might succeed if retried.");
    }
    if (is_current) {
      row.remove();
      has_rows = true;
    }
  }
  return has_rows;
}

}  // namespace connotation::storage
