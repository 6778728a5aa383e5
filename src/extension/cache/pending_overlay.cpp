#include "extension/cache/pending_overlay.hpp"

#include <algorithm>
#include <utility>

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/storage/pending_table.hpp"

namespace connotation::cache {

void PendingOverlay::apply_update(const AppliedUpdate& applied, int sign,
                                  CountAccumulator& accumulator, FeatureTable& feature_table) {
  CONNOTATION_ASSERT(sign == 1 || sign == -1);
  check_interrupt();
  TrainingUpdate update = applied.update;
  update.text = applied.text;
  update.count_delta *= sign;
  std::string row;
  const CountAccumulator::AddResult result = accumulator.add(update, backend::get_scoring_state());
  std::string label_row;
  for_each_counted_label(accumulator.config().settings(), update.labels, [&](LabelId label) {
    write_count_delta(label, result.delta, label_row);
    accumulate_row(row, label_row);
  });
  std::size_t iteration = 0;
  for (const Feature& feature : result.features) {
    check_interrupt_at(iteration++);
    feature_table.add(feature.key, row);
  }
}

// Pops the applied updates that are no longer visible, then pushes the newly visible ones.
bool PendingOverlay::refresh(std::string_view model_name, FeatureTable& feature_table) {
  std::vector<AppliedUpdate> new_updates;  // newest first
  std::int64_t last_retained_sequence_number = 0;
  if (storage::may_have_pending_rows()) {
    const bool same_transaction = transaction_id_ == storage::get_transaction_id();
    for (storage::PendingScan scan(model_name, GetActiveSnapshot()); scan.next();) {
      const std::int64_t sequence_number = scan.sequence_number();
      if (same_transaction && is_applied(sequence_number)) {
        last_retained_sequence_number = sequence_number;
        break;
      }
      TrainingUpdate update = scan.read_update();
      new_updates.push_back(
          {sequence_number, std::string(std::exchange(update.text, {})), std::move(update)});
    }
  }
  bool changed = !new_updates.empty();
  for (; !applied_updates_.empty() &&
         applied_updates_.back().sequence_number > last_retained_sequence_number;
       applied_updates_.pop_back()) {
    apply_update(applied_updates_.back(), -1, accumulator_, feature_table);
    changed = true;
  }
  if (changed && applied_updates_.empty()) {
    *this = PendingOverlay(config_);  // frees the accumulator's memory
  }
  for (; !new_updates.empty(); new_updates.pop_back()) {
    CONNOTATION_ASSERT(applied_updates_.empty() || applied_updates_.back().sequence_number <
                                                       new_updates.back().sequence_number);
    apply_update(applied_updates_.emplace_back(std::move(new_updates.back())), 1, accumulator_,
                 feature_table);
  }
  transaction_id_ = storage::get_transaction_id();
  return changed;
}

bool PendingOverlay::is_applied(std::int64_t sequence_number) const {
  const auto found = std::partition_point(
      applied_updates_.begin(), applied_updates_.end(),
      [&](const AppliedUpdate& applied) { return applied.sequence_number < sequence_number; });
  return found != applied_updates_.end() && found->sequence_number == sequence_number;
}

void PendingOverlay::add_to_row(std::uint64_t key, std::string& row) {
  if (applied_updates_.empty()) {
    return;
  }
  std::string label_row;
  const auto add_label = [&](LabelId label) {
    write_count_delta(label, accumulator_.counts().get_delta(key, label), label_row);
    if (!label_row.empty()) {
      accumulate_row(row, label_row);
    }
  };
  for (LabelId label = 0; label < config_->labels().size(); ++label) {
    add_label(label);
  }
  if (config_->settings().multi_label) {
    add_label(kAllTextsLabel);
  }
}

void PendingOverlay::add_to_table(FeatureTable& feature_table) const {
  CountAccumulator unused_accumulator(config_);
  for (const AppliedUpdate& applied : applied_updates_) {
    apply_update(applied, 1, unused_accumulator, feature_table);
  }
}

}  // namespace connotation::cache
