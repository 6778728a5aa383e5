#include "extension/cache/model_cache.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <list>
#include <memory>
#include <string>
#include <utility>

#include "core/common/assert.hpp"
#include "core/common/message_format.hpp"

#include "core/common/float4.hpp"
#include "core/common/ranges.hpp"
#include "extension/backend/once_per_statement.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/settings_table.hpp"

namespace connotation::cache {
namespace {

constexpr int kDefaultCacheKilobytes = 128 * 1024;
constexpr int kMinCacheKilobytes = 64;
constexpr int kDefaultSharedCacheKilobytes = 1024 * 1024;

// The approximate size of a CacheEntry and its ModelConfig.
constexpr std::size_t kEntryBytes = 2 << 10;
constexpr std::size_t kBytesPerLabel = 192;

// This fraction of a model's share is left for its headers and buffers.
constexpr std::size_t kScratchDivisor = 8;

// A larger cache of weights saves a fraction of a microsecond per word. That matters in a scan, but
// not beside the cost of a statement, and a pool would pay for it in every connection. So a model's
// weights are limited until the backend has had a statement with kScanLookupCount lookups. Larger
// ones outlast the transaction only in the few backends that have a retention permit.
constexpr std::size_t kMaxScorerBytesBeforeScan = 4 << 20;  // for each Float4 of labels
constexpr std::size_t kScanLookupCount = 4096;

// A statement's first rows do not show how many models it will use, and a model that outgrows its
// final share loses its weights. So while a statement has had fewer lookups per model than this, it
// is assumed to use as many models as the previous one.
constexpr std::size_t kMinLookupsPerModel = 8;

// Fewer pending updates are cheaper to undo than a second entry is to create.
constexpr std::size_t kMinUpdatesForSecondEntry = 32;

int cache_kilobytes = kDefaultCacheKilobytes;

std::size_t get_max_scorer_bytes_before_scan(const CachedModel& model) {
  return kMaxScorerBytesBeforeScan * get_vector_count(model.config()->labels().size());
}

struct CacheEntry {
  std::string model_name;
  bool is_for_earlier_snapshot = false;
  std::unique_ptr<CachedModel> model = {};  // null during a modification, and after a failed one
  pg::SnapshotFingerprint fingerprint = {};
  CommandId command_id = FirstCommandId;  // of that snapshot
  std::uint64_t pin_epoch = 0;
  std::uint64_t statement_number = 0;  // at the last lookup
  std::size_t accounted_bytes = 0;
  bool is_shrunk = false;
  backend::OncePerStatement not_ready_warning = {};
};

// Whether refreshing `entry` under the active snapshot could undo many pending updates.
bool needs_second_entry(const CacheEntry& entry) {
  return entry.model != nullptr &&
         entry.model->get_pending_update_count() >= kMinUpdatesForSecondEntry &&
         GetActiveSnapshot()->curcid < entry.command_id;
}

class ModelCache {
 public:
  // Returns the entry for `model_name`, with a model that is refreshed and prepared.
  CacheEntry& get_entry(std::string_view model_name) {
    if (++statement_lookup_count_ == kScanLookupCount) [[unlikely]] {
      has_run_scan_ = true;
    } else if (!used_entries_.empty()) [[likely]] {
      CacheEntry& entry = used_entries_.back();
      if (entry.model != nullptr && statement_id_ == backend::get_statement_id() &&
          entry.statement_number == statement_number_ && entry.pin_epoch == get_pin_epoch() &&
          entry.model_name == model_name && entry.model->is_complete() &&
          !have_settings_changed() && entry.fingerprint.matches_active_snapshot()) [[likely]] {
        return entry;
      }
    }
    return prepare_entry(model_name);
  }

  [[nodiscard]] const CachedModel* find_model(std::string_view model_name) const {
    const auto found = index_.find(model_name);
    return found != index_.end() ? found->second->model.get() : nullptr;
  }

  void discard_model(std::string_view model_name) {
    for (const EntryIndex* index : {&index_, &earlier_snapshot_index_}) {
      if (const auto found = index->find(model_name); found != index->end()) {
        found->second->model.reset();
        update_accounting(*found->second);
      }
    }
  }

  // Frees the pending updates, and the weights that the backend may not retain. Does not throw. The
  // entries that the transaction has used are at the ends of the lists.
  void finish_transaction() {
    const bool has_run_scan = has_run_scan_;
    for (EntryList* entries : {&used_entries_, &shrunk_entries_}) {
      for (auto entry = entries->rbegin();
           entry != entries->rend() && entry->pin_epoch == get_pin_epoch(); ++entry) {
        CachedModel* const model = entry->model.get();
        if (model == nullptr) {
          continue;
        }
        model->discard_pending_updates();
        if (has_run_scan && model->get_scorer_bytes() > get_max_scorer_bytes_before_scan(*model) &&
            !try_acquire_retention_permit()) {
          model->shrink(SIZE_MAX);
          update_accounting(*entry);
          has_run_scan_ = false;
        }
      }
    }
  }

 private:
  using EntryList = std::list<CacheEntry>;
  using EntryIndex = tsl::robin_map<std::string_view, EntryList::iterator>;

  EntryIndex& get_index(bool is_for_earlier_snapshot) {
    return is_for_earlier_snapshot ? earlier_snapshot_index_ : index_;
  }

  static std::size_t get_budget_bytes() { return std::size_t{1024} * cache_kilobytes; }

  [[nodiscard]] bool have_settings_changed() const {
    return settings_ != std::pair(cache_kilobytes, shared_cache_kilobytes);
  }

  [[nodiscard]] std::size_t estimate_model_count() const {
    return statement_lookup_count_ < kMinLookupsPerModel * statement_model_count_
               ? std::max(statement_model_count_, previous_model_count_)
               : statement_model_count_;
  }

  [[gnu::noinline]] CacheEntry& prepare_entry(std::string_view model_name) {
    if (have_settings_changed()) {
      *this = ModelCache();
    }
    if (!used_entries_.empty()) {
      update_accounting(used_entries_.back());  // it has been used since its lookup
    }
    if (std::exchange(statement_id_, backend::get_statement_id()) != backend::get_statement_id()) {
      ++statement_number_;
      previous_model_count_ = statement_model_count_;
      statement_lookup_count_ = statement_model_count_ = statement_bytes_ = 0;
    }
    CacheEntry& entry = touch_entry(model_name);
    const std::size_t share_bytes = get_budget_bytes() / estimate_model_count();
    const std::size_t others_bytes = statement_bytes_ - entry.accounted_bytes;
    MemoryLimits limits{
        std::max(share_bytes, get_budget_bytes() - std::min(others_bytes, get_budget_bytes())),
        share_bytes - share_bytes / kScratchDivisor};

    std::unique_ptr<CachedModel> model = std::move(entry.model);
    const bool is_pinned = std::exchange(entry.pin_epoch, get_pin_epoch()) == get_pin_epoch();
    const bool has_tables = model != nullptr && (is_pinned || model->pin_tables());
    if (model != nullptr && entry.accounted_bytes > limits.model_bytes) {
      model->shrink(limits.model_bytes);
    }
    if (!has_tables || !entry.fingerprint.matches_active_snapshot()) {
      refresh_model(entry, model);
    }
    if (!has_run_scan_) {
      limits.scorer_bytes = std::min(limits.scorer_bytes, get_max_scorer_bytes_before_scan(*model));
    }
    model->prepare(limits);
    entry.model = std::move(model);
    update_accounting(entry);
    enforce_budget();
    return entry;
  }

  // Finds or adds the entry, and makes it the most recently used.
  CacheEntry& touch_entry(std::string_view model_name) {
    auto found = index_.find(model_name);
    const bool is_earlier = found != index_.end() && needs_second_entry(*found->second);
    EntryIndex& index = get_index(is_earlier);
    if (is_earlier) {
      found = index.find(model_name);
    }
    if (found != index.end()) {
      const bool was_shrunk = std::exchange(found->second->is_shrunk, false);
      shrunk_bytes_ -= was_shrunk ? found->second->accounted_bytes : 0;
      used_entries_.splice(used_entries_.end(), was_shrunk ? shrunk_entries_ : used_entries_,
                           found->second);
    } else {
      storage::get_model_config(model_name);  // throws for an unknown model, before inserting
      EntryList added;
      added.push_back({std::string(model_name), is_earlier});
      index.emplace(added.front().model_name, added.begin());
      used_entries_.splice(used_entries_.end(), added);
    }
    CacheEntry& entry = used_entries_.back();
    if (std::exchange(entry.statement_number, statement_number_) != statement_number_) {
      ++statement_model_count_;
      statement_bytes_ += entry.accounted_bytes;
    }
    return entry;
  }

  static void refresh_model(CacheEntry& entry, std::unique_ptr<CachedModel>& model) {
    const pg::TempMemoryContext temp_context;
    const ModelConfigPtr config = storage::get_model_config(entry.model_name);
    if (model == nullptr ||
        (model->config() != config && model->config()->settings() != config->settings())) {
      model = std::make_unique<CachedModel>(entry.model_name, config);
    }
    model->refresh();
    entry.fingerprint.capture();
    entry.command_id = GetActiveSnapshot()->curcid;
  }

  void update_accounting(CacheEntry& entry) {
    std::size_t bytes = kEntryBytes;
    if (entry.model != nullptr) {
      bytes +=
          kBytesPerLabel * entry.model->config()->labels().size() + entry.model->get_memory_bytes();
    }
    set_accounted_bytes(entry, bytes);
  }

  // The difference may wrap around.
  void set_accounted_bytes(CacheEntry& entry, std::size_t bytes) {
    const std::size_t difference = bytes - std::exchange(entry.accounted_bytes, bytes);
    total_bytes_ += difference;
    shrunk_bytes_ += entry.is_shrunk ? difference : 0;
    statement_bytes_ += entry.statement_number == statement_number_ ? difference : 0;
  }

  // Leaves the most recently used entry alone.
  void enforce_budget() {
    while (total_bytes_ > get_budget_bytes()) {
      if (used_entries_.size() > 1 && shrunk_bytes_ <= get_budget_bytes() / 2) {
        CacheEntry& oldest = used_entries_.front();
        if (std::unique_ptr<CachedModel> model = std::move(oldest.model)) {
          model->shrink(0);
          oldest.model = std::move(model);
        }
        update_accounting(oldest);
        oldest.is_shrunk = true;
        shrunk_bytes_ += oldest.accounted_bytes;
        shrunk_entries_.splice(shrunk_entries_.end(), used_entries_, used_entries_.begin());
      } else if (!shrunk_entries_.empty()) {
        set_accounted_bytes(shrunk_entries_.front(), 0);
        statement_model_count_ -=
            shrunk_entries_.front().statement_number == statement_number_ ? 1 : 0;
        get_index(shrunk_entries_.front().is_for_earlier_snapshot)
            .erase(shrunk_entries_.front().model_name);
        shrunk_entries_.pop_front();
      } else {
        return;
      }
    }
  }

  // Each list starts with its least recently used entry.
  EntryList used_entries_;
  EntryList shrunk_entries_;
  EntryIndex index_;
  EntryIndex earlier_snapshot_index_;
  std::pair<int, int> settings_{cache_kilobytes, shared_cache_kilobytes};

  // Sums of accounted_bytes: of all entries, the shrunk ones, and those of the current statement.
  std::size_t total_bytes_ = 0;
  std::size_t shrunk_bytes_ = 0;
  std::size_t statement_bytes_ = 0;

  bool has_run_scan_ = false;
  std::size_t statement_lookup_count_ = 0;
  std::size_t statement_model_count_ = 0;
  std::size_t previous_model_count_ = 0;  // of the previous statement
  TimestampTz statement_id_ = 0;
  std::uint64_t statement_number_ = 1;  // unlike the id, it never repeats
};

// Selects one process of a parallel query to warn: the leader, or worker 0 if the leader does not
// participate.
bool should_emit_warning() {
  return !IsParallelWorker() || (!parallel_leader_participation && ParallelWorkerNumber == 0);
}

// The cache is never destroyed, because a backend may exit in the middle of a call.
ModelCache& get_cache() {
  static ModelCache& instance = *new ModelCache;
  return instance;
}

}  // namespace

CachedModel& get_cached_model(std::string_view model_name) {
  return *get_cache().get_entry(model_name).model;
}

Classifier& get_classifier(std::string_view model_name) {
  CacheEntry& entry = get_cache().get_entry(model_name);
  Classifier& classifier = entry.model->classifier();
  if (!classifier.ready() && should_emit_warning() && entry.not_ready_warning.try_claim())
      [[unlikely]] {
    const bool is_multi_label = classifier.config().settings().multi_label;
    pg::report_message(
        WARNING, ERRCODE_WARNING,
        "model " + quote_value(model_name) + " has " +
            (is_multi_label ? "no label" : "fewer than two labels") +
            " trained, so it returns NULL",
        is_multi_label ? "Train it on texts that have labels with connotation_train."
                       : "Train it on texts of at least two labels with connotation_train, or call "
                         "connotation_load_starter for English.");
  }
  return classifier;
}

CacheUsage get_cache_usage(std::string_view model_name) {
  CacheUsage usage;
  for (const StoredTable& table : list_shared_tables(ModelKey(model_name))) {
    usage.shared_bytes += table.bytes;
  }
  if (const CachedModel* model = get_cache().find_model(model_name)) {
    usage.private_bytes = model->get_memory_bytes();
  }
  return usage;
}

bool is_model_loaded(std::string_view model_name) {
  const pg::TempMemoryContext temp_context;
  storage::ContentId content;
  for (const storage::SegmentHeader& segment :
       storage::list_segments(model_name, storage::get_model_config(model_name)->settings())) {
    content += segment.content;
  }
  const CachedModel* const model = get_cache().find_model(model_name);
  return content == storage::ContentId() ||
         (model != nullptr && model->has_private_table(content)) ||
         ranges::any_of(list_shared_tables(ModelKey(model_name)),
                        [&](const StoredTable& table) { return table.content == content; });
}

void evict_model(std::string_view model_name) {
  get_cache().discard_model(model_name);  // releases this transaction's pins
  evict_unpinned_tables(ModelKey(model_name));
}

// A backend that exits aborts its transaction before it detaches from shared memory.
void register_cache_callback() {
  get_cache();  // allocates now, because the callback must not throw
  RegisterXactCallback(
      [](XactEvent event, void* /*argument*/) {
        if (event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PRE_PREPARE &&
            event != XACT_EVENT_PARALLEL_PRE_COMMIT) {
          get_cache().finish_transaction();
          SharedTable::unpin_all();
        }
      },
      nullptr);
}

void define_cache_size_gucs() {
  DefineCustomIntVariable("connotation.cache_size",
                          "Sets the maximum memory that a connection uses to cache models.",
                          "A model that does not fit is slower, but returns the same results.",
                          &cache_kilobytes, kDefaultCacheKilobytes, kMinCacheKilobytes,
                          MAX_KILOBYTES, PGC_USERSET, GUC_UNIT_KB, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("connotation.shared_cache_size",
                          "Sets the maximum shared memory that the server uses to cache models.",
                          "0 makes each connection cache its own copies.", &shared_cache_kilobytes,
                          kDefaultSharedCacheKilobytes, 0, MAX_KILOBYTES, PGC_SUSET, GUC_UNIT_KB,
                          nullptr, nullptr, nullptr);
  MarkGUCPrefixReserved("connotation");
}

}  // namespace connotation::cache
