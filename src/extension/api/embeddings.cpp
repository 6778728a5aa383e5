// SQL functions that load, drop and list embedding sets.
#include "extension/operations/embeddings.hpp"
#include "extension/access/check.hpp"
#include "extension/pg/fmgr.hpp"
#include "extension/storage/embedding_table.hpp"

namespace connotation::api {

SQL_FUNCTION(connotation_load_embeddings) {
  return operations::store_embedding_set(pg::require_argument(args.get_text(1), "name"),
                                         pg::require_argument(args.get_bytes(0), "query"));
}

SQL_FUNCTION(connotation_drop_embeddings) {
  operations::drop_embedding_set(pg::require_argument(args.get_text(0), "name"));
  return pg::return_void();
}

SQL_FUNCTION(connotation_embedding_list) {
  std::vector<storage::EmbeddingSetSummary> sets;
  if (access::has_any_access(GetUserId())) {
    sets = storage::list_embedding_sets();
  }
  pg::ResultSet rows(args);
  for (const auto& [name, header] : sets) {
    rows.add({name, static_cast<std::int64_t>(header.token_count),
              static_cast<std::int32_t>(header.dimension_count),
              static_cast<std::int64_t>(header.page_bytes)});
  }
  return pg::return_void();
}

}  // namespace connotation::api
