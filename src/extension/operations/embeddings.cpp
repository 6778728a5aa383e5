#include "extension/operations/embeddings.hpp"

#include <span>
#include <utility>

#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"
#include "extension/access/check.hpp"
#include "extension/backend/input_text.hpp"
#include "extension/operations/fit.hpp"
#include "extension/operations/user_query.hpp"
#include "extension/storage/embedding_table.hpp"

namespace connotation::operations {
namespace {

constexpr std::string_view kDefaultSetName = "default";
constexpr std::string_view kNoSetName = "none";
constexpr std::size_t kMaxSetNameBytes = 255;

constexpr const char* kVectorQueryHint =
    "Pass a query that returns a token and then its vector as real[], such as "
    "'SELECT token, vector FROM glove'.";

std::string parse_set_name(std::string_view text) {
  if (text.size() > kMaxSetNameBytes) {
    throw Error(ErrorCode::limit_exceeded,
                "embedding set name " + quote_value(text) + " is too long",
                "A name can have at most " + std::to_string(kMaxSetNameBytes) + " bytes.");
  }
  return normalize_name(text);
}

[[noreturn]] void throw_unknown_set(std::string_view name) {
  throw Error(
      ErrorCode::unknown_object, "embedding set " + quote_value(name) + " does not exist",
      "Load it with the command connotation-load-embeddings. The view connotation_embeddings "
      "lists the sets.");
}

// Returns the elements of the real[] `vector`, which belongs to `token`.
std::span<const float> get_components(std::string_view token, Datum vector) {
  ArrayType* const array = pg::call([&] { return DatumGetArrayTypeP(vector); });
  if (ARR_NDIM(array) > 1) {
    throw Error(ErrorCode::invalid_argument,
                "vector of token " + quote_value(token) + " is a multidimensional array");
  }
  if (array_contains_nulls(array)) {
    throw Error(ErrorCode::null_argument,
                "vector of token " + quote_value(token) + " has a NULL component");
  }
  return {reinterpret_cast<const float*>(ARR_DATA_PTR(array)),
          static_cast<std::size_t>(ARR_NDIM(array) == 0 ? 0 : ARR_DIMS(array)[0])};
}

void add_query_rows(std::string_view sql, EmbeddingPageWriter& writer) {
  const std::initializer_list<QueryColumn> columns{{"token"}, {"vector", "pg_catalog.float4[]"}};
  const pg::QueryDescription query = describe_user_query(sql, columns, kVectorQueryHint);
  check_text_column(query, 0, kVectorQueryHint);
  std::int64_t row_number = 0;
  pg::run_select(cast_columns(query, columns), [&](const Datum* values, const bool* nulls) {
    ++row_number;
    if (nulls[0] && nulls[1]) {
      return;
    }
    if (nulls[0]) {
      throw Error(ErrorCode::null_argument,
                  "token of row " + std::to_string(row_number) + " is NULL");
    }
    const std::string_view token = backend::get_input_text(values[0]);
    if (nulls[1] && trim(token).empty()) {
      return;
    }
    if (nulls[1]) {
      throw Error(ErrorCode::null_argument, "vector of token " + quote_value(token) + " is NULL");
    }
    writer.add(token, get_components(token, values[1]));
  });
}

// Every model can use every set, so changing one takes `manage` access to all models.
storage::EmbeddingLock lock_embedding_sets() {
  access::check_access(std::nullopt, access::AccessLevel::manage);
  return {};
}

}  // namespace

std::int64_t store_embedding_set(std::string_view name, std::string_view query) {
  const storage::EmbeddingLock lock = lock_embedding_sets();
  const std::string set_name = parse_set_name(name);
  if (set_name.empty() || set_name == kNoSetName) {
    throw Error(ErrorCode::invalid_argument, "invalid embedding set name " + quote_value(name),
                "A name cannot be blank or \"none\".");
  }
  // Nothing can be written while the query runs.
  pg::BytesTuplestore pages;
  EmbeddingPageWriter writer(
      [&](std::string_view page, std::uint32_t page_number) { pages.add(page, page_number); });
  add_query_rows(query, writer);
  const EmbeddingHeader header = writer.finish();
  storage::delete_embedding_set(lock, set_name);
  storage::insert_embedding_set(lock, set_name, header, pages);
  return static_cast<std::int64_t>(header.token_count);
}

void drop_embedding_set(std::string_view name) {
  const storage::EmbeddingLock lock = lock_embedding_sets();
  if (!storage::delete_embedding_set(lock, parse_set_name(name))) {
    throw_unknown_set(name);
  }
}

std::optional<NamedEmbeddingSet> open_embedding_set(std::optional<std::string_view> argument) {
  std::string name = parse_set_name(argument.value_or(kDefaultSetName));
  if (name == kNoSetName) {
    return std::nullopt;
  }
  if (const std::optional<EmbeddingHeader> header = storage::find_embedding_header(name);
      header && header->page_bytes > get_fit_memory_bytes()) {
    throw Error(
        ErrorCode::limit_exceeded,
        "embedding set " + quote_value(name) + " is larger than connotation.fit_memory",
        "Load fewer tokens, pass embeddings => 'none', or have a superuser raise the setting.",
        "The set has " + std::to_string(header->page_bytes) + " bytes.");
  }
  if (std::optional<EmbeddingSet> set = storage::load_embedding_set(name)) {
    return NamedEmbeddingSet{std::move(name), *std::move(set)};
  }
  if (argument) {
    throw_unknown_set(*argument);
  }
  return std::nullopt;
}

}  // namespace connotation::operations
