#include "core/format/entry_stream.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

namespace connotation {
namespace {

// A k-way merge that sums the rows of equal keys.
class MergeStream final : public EntryStream {
 public:
  MergeStream(std::vector<EntryStreamPtr> streams, ZeroSumPolicy policy)
      : streams_(std::move(streams)), policy_(policy) {
    for (const EntryStreamPtr& stream : streams_) {
      consumed_.push_back(stream.get());
    }
  }

  const FeatureEntry* next() override {
    do {
      advance_consumed_streams();
      if (cursors_.empty()) {
        return nullptr;
      }
      entry_ = pop_min_entry();
      while (!cursors_.empty() && cursors_.back().key == entry_.key) {
        const FeatureEntry& term = pop_min_entry();
        if (entry_.is_redacted()) {
          entry_.text = term.text;
        }
        add_sparse_rows(entry_.row, term.row, 1, scratch_);
        row_.swap(scratch_);
        entry_.row = row_;
      }
    } while (entry_.row.empty() && (policy_ == ZeroSumPolicy::omit || entry_.is_redacted()));
    return &entry_;
  }

 private:
  struct Cursor {
    std::uint64_t key;
    const FeatureEntry* entry;
    EntryStream* stream;
  };

  // Streams are advanced lazily, because the entry last returned points into them. A model has few
  // segments and the largest usually has the next key too, so insertion sort is faster than a heap.
  void advance_consumed_streams() {
    for (EntryStream* stream : consumed_) {
      if (const FeatureEntry* entry = stream->next()) {
        std::size_t index = cursors_.size();
        cursors_.emplace_back();
        for (; index > 0 && cursors_[index - 1].key < entry->key; --index) {
          cursors_[index] = cursors_[index - 1];
        }
        cursors_[index] = {entry->key, entry, stream};
      }
    }
    consumed_.clear();
  }

  const FeatureEntry& pop_min_entry() {
    const Cursor cursor = cursors_.back();
    cursors_.pop_back();
    consumed_.push_back(cursor.stream);
    return *cursor.entry;
  }

  std::vector<EntryStreamPtr> streams_;
  ZeroSumPolicy policy_;
  std::vector<Cursor> cursors_;         // in descending key order
  std::vector<EntryStream*> consumed_;  // streams whose current entry has been popped
  FeatureEntry entry_{};
  std::string row_;
  std::string scratch_;
};

class TransformStream final : public EntryStream {
 public:
  TransformStream(EntryStreamPtr stream, std::function<void(SparseRow, SparseRowWriter&)> transform)
      : stream_(std::move(stream)), transform_(std::move(transform)) {}

  const FeatureEntry* next() override {
    while (const FeatureEntry* entry = stream_->next()) {
      SparseRowWriter writer(row_);
      transform_(entry->row, writer);
      if (!row_.empty()) {
        entry_ = {entry->key, entry->type, entry->text, row_};
        return &entry_;
      }
    }
    return nullptr;
  }

 private:
  EntryStreamPtr stream_;
  std::function<void(SparseRow, SparseRowWriter&)> transform_;
  FeatureEntry entry_{};
  std::string row_;
};

class CallbackStream final : public EntryStream {
 public:
  explicit CallbackStream(std::function<bool(FeatureEntry&)> callback)
      : callback_(std::move(callback)) {}

  const FeatureEntry* next() override { return callback_(entry_) ? &entry_ : nullptr; }

 private:
  std::function<bool(FeatureEntry&)> callback_;
  FeatureEntry entry_{};
};

}  // namespace

EntryStreamPtr make_callback_stream(std::function<bool(FeatureEntry&)> callback) {
  return std::make_unique<CallbackStream>(std::move(callback));
}

EntryStreamPtr merge_streams(std::vector<EntryStreamPtr> streams, ZeroSumPolicy policy) {
  return streams.size() == 1 ? std::move(streams.front())
                             : std::make_unique<MergeStream>(std::move(streams), policy);
}

EntryStreamPtr transform_stream(EntryStreamPtr stream,
                                std::function<void(SparseRow, SparseRowWriter&)> transform) {
  return std::make_unique<TransformStream>(std::move(stream), std::move(transform));
}

}  // namespace connotation
