#include "extension/pg/spi.hpp"

#include <utility>

#include "extension/pg/guc_scope.hpp"
#include "extension/pg/memory_context.hpp"
#include "extension/pg/subtransaction.hpp"

namespace connotation::pg {
namespace {

class SpiScope {
 public:
  SpiScope() {
    call([] { SPI_connect(); });
  }

 private:
  ScopeSuccess<void (*)()> finish_{[] { SPI_finish(); }};
};

// Executes `query` with XactReadOnly set, because SPI's read_only option does not stop a function
// in the query from writing. Returns SPI's status.
#if PG_VERSION_NUM >= 190000
// postgres_fdw keeps its remote transactions read-only until the end of the local (sub)transaction
// in which it saw the flag. So the flag is set in a subtransaction, whose end also restores it.
int execute_read_only(const char* query, const SPIExecuteOptions& options) {
  int status = 0;
  const auto execute = [&] {
    XactReadOnly = true;
    status = call([&] { return SPI_execute_extended(query, &options); });
  };
  try_in_subtransaction(execute, [](int /*sqlstate*/) { return false; });
  return status;
}
#else
// The flag is restored after an error too, or ROLLBACK AND CHAIN would pass it to the next
// transaction.
int execute_read_only(const char* query, const SPIExecuteOptions& options) {
  const bool was_read_only = std::exchange(XactReadOnly, true);
  try {
    const int status = call([&] { return SPI_execute_extended(query, &options); });
    XactReadOnly = was_read_only;
    return status;
  } catch (...) {
    XactReadOnly = was_read_only;
    throw;
  }
}
#endif

// A DestReceiver that passes each row to a RowVisitor.
struct CallbackReceiver : DestReceiver {
  CallbackReceiver(const RowVisitor& visit, MemoryContext row_context)
      : DestReceiver{receive_slot, start_receiver, [](DestReceiver*) {}, [](DestReceiver*) {},
                     DestTuplestore},
        visit(visit),
        row_context(row_context) {}

  // Removes SPI's error context callback, which would quote the generated statement in every error,
  // although the user wrote only a fragment of it.
  static void start_receiver(DestReceiver* base, int /*operation*/, TupleDesc /*columns*/) {
    error_context_stack = static_cast<CallbackReceiver*>(base)->caller_error_context;
  }

  static bool receive_slot(TupleTableSlot* slot, DestReceiver* base) {
    const auto* self = static_cast<CallbackReceiver*>(base);
    slot_getallattrs(slot);
    MemoryContext const previous_context = MemoryContextSwitchTo(self->row_context);
    enter([&] { self->visit(slot->tts_values, slot->tts_isnull); });
    MemoryContextSwitchTo(previous_context);
    MemoryContextReset(self->row_context);
    return true;
  }

  const RowVisitor& visit;
  MemoryContext row_context;
  ErrorContextCallback* caller_error_context = error_context_stack;
};

void check_spi_status(int status) {
  if (status < 0) {
    throw Error(ErrorCode::internal, std::string("SPI failed: ") + SPI_result_code_string(status));
  }
}

bool is_read_only_select(const CachedPlanSource* statement) {
  if (statement->commandTag != CMDTAG_SELECT || statement->resultDesc == nullptr) {
    return false;
  }
  const Query* const query = linitial_node(Query, statement->query_list);
  return !query->hasModifyingCTE && query->rowMarks == NIL;
}

}  // namespace

std::string quote_sql_identifier(std::string_view name) {
  const char* const server_text = to_server_encoding(name);
  return from_server_encoding(call([&] { return quote_identifier(server_text); }));
}

std::string quote_sql_literal(std::string_view text) {
  const char* const server_text = to_server_encoding(text);
  return from_server_encoding(call([&] { return quote_literal_cstr(server_text); }));
}

void execute_sql(const std::string& command) {
  const SpiScope spi_scope;
  const char* const server_text = to_server_encoding(command);
  check_spi_status(call([&] { return SPI_execute(server_text, false, 0); }));
}

// Event triggers also fire as `user`, so they must not inherit the caller's search_path. After an
// error, the transaction abort restores both the user and search_path.
void execute_sql_as(Oid user, const std::string& commands) {
  Oid caller = InvalidOid;
  int security_context = 0;
  GetUserIdAndSecContext(&caller, &security_context);
  SetUserIdAndSecContext(user, security_context | SECURITY_LOCAL_USERID_CHANGE);
  const int guc_nest_level = NewGUCNestLevel();
  override_setting("search_path", "pg_catalog, pg_temp");
  execute_sql(commands);
  call([&] { AtEOXact_GUC(true, guc_nest_level); });
  SetUserIdAndSecContext(caller, security_context);
}

void run_select(const std::string& query, const RowVisitor& visit) {
  const SpiScope spi_scope;
  const TempMemoryContext row_context;
  CallbackReceiver receiver(visit, CurrentMemoryContext);
  SPIExecuteOptions options{};
  options.read_only = true;
  options.dest = &receiver;
  check_spi_status(execute_read_only(query.c_str(), options));
}

std::optional<QueryDescription> describe_query(const std::string& query) {
  const SpiScope spi_scope;
  const List* const statements =
      call([&] { return SPI_plan_get_plan_sources(SPI_prepare(query.c_str(), 0, nullptr)); });
  if (list_length(statements) != 1) {
    return std::nullopt;
  }
  const auto* statement = static_cast<CachedPlanSource*>(linitial(statements));
  if (!is_read_only_select(statement)) {
    return std::nullopt;
  }
  const RawStmt* const raw_statement = statement->raw_parse_tree;
  QueryDescription description{query.substr(std::max(raw_statement->stmt_location, 0)), {}};
  if (raw_statement->stmt_len > 0) {
    description.text.resize(raw_statement->stmt_len);
  }
  for (int i = 0; i < statement->resultDesc->natts; ++i) {
    description.column_types.push_back(TupleDescAttr(statement->resultDesc, i)->atttypid);
  }
  return description;
}

}  // namespace connotation::pg
