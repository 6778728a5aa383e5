#include "core/training/untrain.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"
#include "core/format/sparse_row.hpp"
#include "core/training/count_table.hpp"

namespace connotation {
namespace {

std::int64_t get_label_count(SparseRow row, LabelId label) {
  SparseRowReader reader(row);
  while (reader.next() && reader.column() < label) {
  }
  return reader.column() == label ? reader.value() : 0;
}

// Bounds how much of a count in a multi-label model can come from texts with exactly `labels`: no
// more than any of those labels has, and no more than the texts without any one other label have.
class RemovableCount {
 public:
  explicit RemovableCount(const LabelList& labels) : labels_(labels) {}

  // Labels that are not added have a count of 0.
  void add(LabelId label, std::int64_t count) {
    if (label == kAllTextsLabel) {
      all_texts_count_ = count;
    } else if (labels_.contains(label)) {
      min_own_count_ = std::min(min_own_count_, count);
      ++added_label_count_;
    } else {
      max_other_count_ = std::max(max_other_count_, count);
    }
  }

  [[nodiscard]] std::int64_t get() const {
    const std::int64_t own_count = added_label_count_ == labels_.size() ? min_own_count_ : 0;
    return std::min(own_count, add_checked(all_texts_count_, max_other_count_, -1));
  }

 private:
  const LabelList& labels_;
  std::size_t added_label_count_ = 0;
  std::int64_t min_own_count_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t max_other_count_ = 0;
  std::int64_t all_texts_count_ = 0;
};

std::int64_t count_removable_occurrences(SparseRow row, const LabelList& labels,
                                         bool is_multi_label) {
  if (!is_multi_label) {
    return get_label_count(row, labels.get_single());
  }
  RemovableCount count(labels);
  for (SparseRowReader reader(row); reader.next() && reader.column() <= kAllTextsLabel;) {
    count.add(reader.column(), reader.value());
  }
  return count.get();
}

// Whether pruning can have removed occurrences of the feature whose counts are `row`.
bool may_be_pruned(SparseRow row, const Totals& totals) {
  SparseRowReader reader(row);
  const bool has_count = reader.next() && get_column_block(reader.column()) == ColumnBlock::count;
  return totals.pruned && (!has_count || totals.has_unpruned_counts);
}

}  // namespace

std::int64_t count_removable_texts(const Totals& totals, const LabelList& labels) {
  if (!totals.all_texts) {
    return labels.size() == 1 ? totals.labels.at(labels.get_single()).texts : 0;
  }
  RemovableCount count(labels);
  for (LabelId label = 0; label < totals.labels.size(); ++label) {
    count.add(label, totals.labels[label].texts);
  }
  count.add(kAllTextsLabel, totals.all_texts->texts);
  return count.get();
}

bool may_be_trained(Classifier& classifier, const TokenizedText& tokens, const LabelList& labels,
                    ScoringState& state) {
  CONNOTATION_ASSERT(count_words(tokens) > 0);
  const ModelConfig& config = classifier.config();
  FeatureTable& feature_table = classifier.feature_table();
  const std::span<const RowId> rows = feature_table.find_rows(
      config.method().extract_features(tokens, state.features), state.row_ids);
  return std::all_of(rows.begin(), rows.end(), [&](RowId row_id) {
    const SparseRow row = feature_table.rows().get(row_id);
    return count_removable_occurrences(row, labels, config.settings().multi_label) > 0 ||
           (row.empty() && classifier.totals().pruned);
  });
}

std::optional<TrainingUpdate> make_untrain_update(Classifier& classifier, std::string_view text,
                                                  const LabelList& labels, ScoringState& state) {
  // Checked before tokenizing, which can throw.
  if (count_removable_texts(classifier.totals(), labels) <= 0) {
    return std::nullopt;
  }
  return make_untrain_update(classifier, text, classifier.config().tokenize(text, state), labels,
                             state);
}

std::optional<TrainingUpdate> make_untrain_update(Classifier& classifier, std::string_view text,
                                                  const TokenizedText& tokens,
                                                  const LabelList& labels, ScoringState& state) {
  if (count_removable_texts(classifier.totals(), labels) <= 0) {
    return std::nullopt;
  }
  if (tokens.list.empty()) {
    return TrainingUpdate{text, labels, -1};
  }
  const std::span<const Feature> features =
      classifier.config().method().extract_features(tokens, state.features);
  const std::span<const RowId> rows = classifier.feature_table().find_rows(features, state.row_ids);

  TrainingUpdate update{text, labels, -1};
  const Settings& settings = classifier.config().settings();
  CountTable occurrences;  // under label 0
  for (std::size_t i = 0; i < features.size(); ++i) {
    check_interrupt_at(i);
    occurrences.add(features.subspan(i, 1), tokens, 0, {.count = 1});
    const SparseRow row = classifier.feature_table().rows().get(rows[i]);
    if (occurrences.get_delta(features[i].key, 0).count >
        count_removable_occurrences(row, labels, settings.multi_label)) {
      if (!may_be_pruned(row, classifier.totals())) {
        return std::nullopt;
      }
      update.skipped_keys.push_back(features[i].key);
    }
  }
  // Skipping lets any unknown text pass, but the last text of a label has all the label's counts.
  bool leaves_counts = false;
  for_each_counted_label(settings, labels, [&](LabelId label) {
    const LabelTotals totals = classifier.totals().get_label(label);
    leaves_counts |= !update.skipped_keys.empty() && totals.texts == 1 &&
                     totals.tokens > std::ssize(features) - std::ssize(update.skipped_keys);
  });
  return leaves_counts ? std::nullopt : std::optional(std::move(update));
}

}  // namespace connotation
