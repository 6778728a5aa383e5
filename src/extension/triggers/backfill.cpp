// Each batch is an ordinary UPDATE of rows that a scan in TID order selected, so privileges, row
// security, constraints and other triggers apply, and the auto-label trigger computes the labels.
//
// A pass ends at the table's size at its start, so it terminates whatever the model predicts. A
// concurrent UPDATE can move a row behind the scan; a second pass over recently written rows finds
// those.
#include "extension/triggers/backfill.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "core/common/message_format.hpp"
#include "core/common/ranges.hpp"
#include "extension/backend/progress_reporter.hpp"
#include "extension/pg/catalog.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/pg/spi.hpp"
#include "extension/pg/subtransaction.hpp"
#include "extension/triggers/auto_label.hpp"
#include "extension/triggers/citus_table.hpp"
#include "extension/triggers/row_text.hpp"
#include "extension/triggers/trigger_data.hpp"
#include "extension/triggers/trigger_table.hpp"

namespace connotation::triggers {
namespace {

// Bounds the memory for the TIDs.
constexpr std::int32_t kMaxBatchSize = 10'000'000;

// Returns the trigger that labels the column in `table`, which may be a clone.
InstalledTrigger get_label_trigger(Oid table, const std::string& label_column) {
  std::vector<std::string> other_columns;
  for (const InstalledTrigger& trigger : storage::list_table_triggers(table)) {
    if (trigger.type != TriggerType::label) {
      continue;
    }
    if (trigger.arguments.label_column != label_column) {
      other_columns.push_back(trigger.arguments.label_column);
      continue;
    }
    const bool is_replica = SessionReplicationRole == SESSION_REPLICATION_ROLE_REPLICA;
    if (trigger.firing_mode != TRIGGER_FIRES_ALWAYS &&
        trigger.firing_mode != (is_replica ? TRIGGER_FIRES_ON_REPLICA : TRIGGER_FIRES_ON_ORIGIN)) {
      throw Error(ErrorCode::wrong_state,
                  "the trigger that labels column " + quote_value(label_column) + " of table " +
                      pg::format_relation_name(table) + " is disabled",
                  "Enable it with ALTER TABLE, and check session_replication_role.");
    }
    return trigger;
  }
  throw Error(ErrorCode::unknown_object,
              "no trigger labels column " + quote_value(label_column) + " of table " +
                  pg::format_relation_name(table),
              other_columns.empty()
                  ? "Call connotation_auto_label first."
                  : "Pass an auto-labelled column: " + quote_value_list(other_columns) + ".");
}

void check_update_privilege(Oid table, const std::string& label_column) {
  const char* const name = pg::to_server_encoding(label_column);
  pg::call([&] {
    if (pg_class_aclcheck(table, GetUserId(), ACL_UPDATE) != ACLCHECK_OK &&
        pg_attribute_aclcheck(table, get_attnum(table, name), GetUserId(), ACL_UPDATE) !=
            ACLCHECK_OK) {
      aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_TABLE, get_rel_name(table));
    }
  });
}

std::string format_updated_count(std::uint64_t row_count) {
  return std::to_string(row_count) + (row_count == 1 ? " row updated" : " rows updated");
}

class Backfill {
 public:
  explicit Backfill(const BackfillOptions& options)
      : options_(options), start_xmin_(GetActiveSnapshot()->xmin) {}

  void run_pass(Oid table, bool is_catch_up) {
    ItemPointerData next_tid;
    ItemPointerSet(&next_tid, 0, FirstOffsetNumber);
    std::optional<BlockNumber> block_count;
    std::int32_t batch_size = std::min(options_.batch_size, kMaxBatchSize);
    for (bool is_done = false; !is_done; pg::call([] { SPI_commit(); })) {
      const pg::TempMemoryContext batch_context;
      if (!try_lock_table(table)) {
        return;
      }
      block_count = block_count ? block_count : get_block_count(table);
      std::vector<ItemPointerData> tids =
          select_rows(table, next_tid, *block_count, batch_size, is_catch_up);
      if (!tids.empty() && !try_update_rows(table, tids)) {
        batch_size = static_cast<std::int32_t>(tids.size() / 2);
        continue;
      }
      is_done = std::ssize(tids) < batch_size;
      if (!is_done) {
        next_tid = tids.back();
        ++next_tid.ip_posid;
        batch_size = std::min({2 * batch_size, options_.batch_size, kMaxBatchSize});
        progress_.report_step(format_updated_count(updated_count_) + "; at block " +
                              std::to_string(ItemPointerGetBlockNumber(&next_tid)) + " of " +
                              std::to_string(*block_count) + " in table " +
                              pg::format_relation_name(table));
      }
    }
  }

  [[nodiscard]] std::uint64_t updated_count() const { return updated_count_; }

 private:
  // Returns false if the table was dropped since the previous batch.
  [[nodiscard]] bool try_lock_table(Oid table) const {
    const auto exists = [&] {
      return pg::call([&] { return SearchSysCacheExists1(RELOID, ObjectIdGetDatum(table)); });
    };
    if (!exists()) {
      return false;
    }
    check_update_privilege(table, options_.label_column);
    pg::call([&] { LockRelationOid(table, RowExclusiveLock); });
    return exists();
  }

  static BlockNumber get_block_count(Oid table_id) {
    const TriggerTable table(table_id, NoLock);
    return pg::call([&] { return RelationGetNumberOfBlocks(table.relation()); });
  }

  [[nodiscard]] std::vector<ItemPointerData> select_rows(Oid table_id, ItemPointerData first_tid,
                                                         BlockNumber block_count,
                                                         std::int32_t limit,
                                                         bool is_catch_up) const {
    const TriggerTable table(table_id, NoLock);
    const TriggerArguments arguments = get_label_trigger(table_id, options_.label_column).arguments;
    const ColumnAccessor label = table.get_column(arguments.label_column);
    std::optional<ColumnAccessor> probability;
    if (!arguments.probability_column.empty()) {
      probability = table.get_column(arguments.probability_column);
    }
    const auto is_selected = [&](TupleTableSlot* row) {
      if (is_blank(label.get_text(row))) {
        return !is_catch_up || TransactionIdFollowsOrEquals(get_row_xmin(row), start_xmin_);
      }
      return options_.relabel && !is_catch_up &&
             (arguments.overwrite || (probability && !probability->get_value(row).isnull));
    };
    std::vector<ItemPointerData> tids;
    if (block_count > 0) {
      ItemPointerData last_tid;
      ItemPointerSet(&last_tid, block_count - 1, MaxOffsetNumber);
      const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
      for_each_row_in_range(table.relation(), first_tid, last_tid, [&](TupleTableSlot* row) {
        if (is_selected(row)) {
          tids.push_back(row->tts_tid);
        }
        return std::ssize(tids) < limit;
      });
    }
    return tids;
  }

  // Returns false, having changed nothing, if another transaction has locked one of the rows. Only
  // a batch of one row waits, because a larger one would block the writers of its other rows.
  //
  // A lock_timeout cannot replace NOWAIT: a query cancel that coincides with it raises the same
  // error.
  bool try_update_rows(Oid table, std::vector<ItemPointerData>& tids) {
    if (tids.size() == 1) {
      update_rows(table, tids, LockWaitBlock);
      return true;
    }
    return pg::try_in_subtransaction(
        [&] { update_rows(table, tids, LockWaitError); },
        [](int sqlstate) { return sqlstate == ERRCODE_LOCK_NOT_AVAILABLE; });
  }

  void update_rows(Oid table, std::vector<ItemPointerData>& tids, LockWaitPolicy wait_policy) {
    // The subqueries hide the arrays' size from the planner, which then always chooses a TID scan.
    const std::string name = pg::format_qualified_name(table);
    const std::string column = pg::quote_sql_identifier(options_.label_column);
    const std::string locked_rows =
        "SELECT ctid FROM ONLY " + name +
        " WHERE ctid OPERATOR(pg_catalog.=) ANY ((SELECT $1)::pg_catalog.tid[]) FOR NO KEY UPDATE" +
        (wait_policy == LockWaitError ? " NOWAIT" : "");
    const char* const command = pg::to_server_encoding(
        "UPDATE ONLY " + name + " SET " + column + " = " + column +
        " WHERE ctid OPERATOR(pg_catalog.=) ANY (ARRAY(" + locked_rows + "))");
    std::vector<Datum> elements(tids.size());
    ranges::transform(tids, elements.begin(),
                      [](ItemPointerData& tid) { return PointerGetDatum(&tid); });
    const BackfillScope backfill_scope(table, options_.label_column, options_.relabel);
    updated_count_ += pg::call([&] {
      Oid type = TIDARRAYOID;
      Datum array =
          PointerGetDatum(construct_array(elements.data(), static_cast<int>(elements.size()),
                                          TIDOID, sizeof(ItemPointerData), false, TYPALIGN_SHORT));
      MemoryContext const context = CurrentMemoryContext;
      SPI_execute_with_args(command, 1, &type, &array, nullptr, false, 0);
      MemoryContextSwitchTo(context);
      return SPI_processed;
    });
  }

  const BackfillOptions& options_;
  TransactionId start_xmin_;
  std::uint64_t updated_count_ = 0;
  backend::ProgressReporter progress_;
};

}  // namespace

void backfill_labels(const BackfillOptions& options) {
  const TriggerArguments arguments =
      get_label_trigger(options.relation, options.label_column).arguments;
  if (options.relabel && !arguments.overwrite && arguments.probability_column.empty()) {
    throw Error(ErrorCode::wrong_state,
                "cannot tell the model's earlier labels in column " +
                    quote_value(options.label_column) + " from supplied ones",
                "relabel needs a trigger with a probability_column or with overwrite.");
  }
  check_update_privilege(options.relation, options.label_column);
  check_not_citus_table(
      options.relation,
      "Set the label to NULL with an UPDATE, which fires the trigger on the shards.");
  const std::vector<Oid> tables = list_leaf_tables(options.relation, AccessShareLock);
  Backfill backfill(options);
  pg::call([] { SPI_connect_ext(SPI_OPT_NONATOMIC); });
  for (const Oid table : tables) {
    if (pg::get_relation_kind(table) == RELKIND_RELATION) {
      backfill.run_pass(table, false);
      backfill.run_pass(table, true);
    }
  }
  pg::call([] { SPI_finish(); });
  pg::report_message(NOTICE, ERRCODE_SUCCESSFUL_COMPLETION,
                     format_updated_count(backfill.updated_count()));
}

}  // namespace connotation::triggers
