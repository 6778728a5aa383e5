#include "extension/storage/pending_table.hpp"

#include "core/common/assert.hpp"
#include "core/format/codec.hpp"
#include "extension/storage/extension_oids.hpp"

namespace connotation::storage {
namespace {

enum PendingColumn : std::uint8_t {
  kPendingTransaction,
  kPendingModel,
  kPendingSequence,
  kPendingLabel,
  kPendingCountDelta,
  kPendingText,
  kPendingLists
};

// kPendingLabel is the label of an update that has exactly one. Otherwise it is this, and
// kPendingLists starts with the number of labels and the labels. The skipped keys follow.
constexpr std::int16_t kListedLabels = -1;

constexpr int kMarkerCountDelta = 0;

std::int64_t last_sequence_number = 0;
std::int64_t last_writing_transaction = 0;

}  // namespace

std::int64_t get_transaction_id() {
  return static_cast<std::int64_t>(U64FromFullTransactionId(GetTopFullTransactionIdIfAny()));
}

bool may_have_pending_rows() {
  const std::int64_t transaction = get_transaction_id();
  return transaction != 0 && (transaction == last_writing_transaction || IsParallelWorker());
}

void insert_pending_update(const ModelLock& lock, const TrainingUpdate& update) {
  CONNOTATION_ASSERT(lock.is_held());
  pg::call([] { GetTopFullTransactionId(); });
  last_writing_transaction = get_transaction_id();
  std::string lists;
  const bool has_single_label = update.labels.size() == 1;
  if (!has_single_label) {
    write_varint(lists, update.labels.size());
    for (const LabelId label : update.labels) {
      write_varint(lists, label);
    }
  }
  for (const std::uint64_t key : update.skipped_keys) {
    write_fixed(lists, key);
  }
  pg::OpenRelation(get_extension_oids().pending, RowExclusiveLock)
      .insert(
          {last_writing_transaction, lock.model_name(), ++last_sequence_number,
           has_single_label ? static_cast<std::int16_t>(update.labels.get_single()) : kListedLabels,
           static_cast<std::int16_t>(update.count_delta), pg::Value::from_bytes(update.text),
           lists.empty() ? pg::Value() : pg::Value::from_bytes(lists)});
}

void insert_flush_marker(const ModelLock& lock) {
  insert_pending_update(lock, {.text = {}, .labels = 0, .count_delta = kMarkerCountDelta});
}

PendingScan::PendingScan(std::string_view model_name, Snapshot snapshot, LOCKMODE lock_mode)
    : table_(get_extension_oids().pending, lock_mode),
      row_(table_, snapshot,
           {pg::make_equal_condition(get_transaction_id()), pg::make_equal_condition(model_name)}) {
}

bool PendingScan::next() {
  if (!row_.next(BackwardScanDirection)) {
    return false;
  }
  is_at_marker_ = DatumGetInt16(row_[kPendingCountDelta]) == kMarkerCountDelta;
  return !is_at_marker_;
}

std::int64_t PendingScan::sequence_number() const { return DatumGetInt64(row_[kPendingSequence]); }

TrainingUpdate PendingScan::read_update() const {
  const std::optional<Datum> lists = row_.get_nullable(kPendingLists);
  ByteReader reader(lists ? pg::get_bytes(*lists) : std::string_view());
  const std::int16_t single_label = DatumGetInt16(row_[kPendingLabel]);
  std::vector<LabelId> labels(single_label == kListedLabels ? reader.read_count(kMaxLabels) : 1);
  for (LabelId& label : labels) {
    label = single_label == kListedLabels ? reader.read_count(kMaxLabels) : single_label;
  }
  TrainingUpdate update{pg::get_bytes(row_[kPendingText]), LabelList(std::move(labels)),
                        DatumGetInt16(row_[kPendingCountDelta])};
  while (!reader.at_end()) {
    update.skipped_keys.push_back(reader.read_fixed<std::uint64_t>());
  }
  return update;
}

}  // namespace connotation::storage
