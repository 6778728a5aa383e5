// One model as the active snapshot sees it: the sum of its segments and of the current
// transaction's pending updates.
//
// Its Classifier has one of three types of FeatureTable, which all give the same results:
//
//   borrowed  One table has the sum of the segments, and there are no pending updates. It is
//             used in place, usually in shared memory.
//   partial   Otherwise, features are summed as texts need them, and cached.
//   copied    If many texts are classified with pending updates, those are added to a private copy.
//
// When the segments change, the Classifier is discarded. So the cost of following other
// transactions does not depend on how much they have trained.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/classifier/classifier.hpp"
#include "extension/cache/pending_overlay.hpp"
#include "extension/cache/segment_sum.hpp"

namespace connotation::cache {

struct MemoryLimits {
  std::size_t model_bytes = 0;   // all private memory of the model
  std::size_t scorer_bytes = 0;  // the part of it that caches weights
};

// If any member function throws, the object must be discarded.
class CachedModel {
 public:
  CachedModel(std::string name, const ModelConfigPtr& config);
  CachedModel(const CachedModel&) = delete;
  CachedModel& operator=(const CachedModel&) = delete;

  [[nodiscard]] const ModelConfigPtr& config() const { return config_; }

  // Must be the first call in each transaction, apart from those that free or measure memory. If it
  // returns false, refresh() must follow.
  [[nodiscard]] bool pin_tables() { return segment_sum_.pin_tables(); }

  // Applies the difference between the cached state and what the active snapshot sees.
  void refresh();

  // Makes classifier() available, with the best table that its use so far justifies. Call it before
  // each text, unless is_complete().
  void prepare(const MemoryLimits& limits);

  [[nodiscard]] Classifier& classifier() { return *classifier_; }

  // Whether classifier() is available and has every feature.
  [[nodiscard]] bool is_complete() const {
    return classifier_ && classifier_->feature_table().is_complete();
  }

  // Whether one private table has the whole sum of the segments, and that is `content`.
  [[nodiscard]] bool has_private_table(const storage::ContentId& content) const {
    const SumTable* const table = segment_sum_.find_complete_table();
    return table != nullptr && table->owned && table->content == content;
  }

  [[nodiscard]] std::size_t get_pending_update_count() const {
    return overlay_ != nullptr ? overlay_->size() : 0;
  }

  // Frees the pending updates at the end of a transaction. Does not throw.
  void discard_pending_updates();

  // Excludes the pending updates, which are limited by flushing.
  [[nodiscard]] std::size_t get_memory_bytes() const;

  // The part of get_memory_bytes() that caches weights.
  [[nodiscard]] std::size_t get_scorer_bytes() const;

  // Frees the classifier, and all other private data if the model still exceeds `max_bytes`.
  void shrink(std::size_t max_bytes);

 private:
  void refresh_overlay();
  void create_classifier(FeatureTable feature_table);
  void try_copy_table();
  void fetch_rows(std::span<const std::uint64_t> keys, std::span<std::string> rows);
  [[nodiscard]] Totals sum_totals() const;
  [[nodiscard]] std::size_t get_cache_budget() const;
  [[nodiscard]] std::size_t get_available_bytes() const;

  std::string name_;
  ModelConfigPtr config_;
  SegmentSum segment_sum_;
  std::unique_ptr<PendingOverlay> overlay_;  // null unless there are pending updates
  std::optional<Classifier> classifier_;     // may borrow a table of segment_sum_
  MemoryLimits limits_;
  std::size_t fetched_key_count_ = 0;  // since the last prepare()
  std::size_t partial_table_cost_ = 0;
};

}  // namespace connotation::cache
