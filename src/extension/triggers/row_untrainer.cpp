#include "extension/triggers/row_untrainer.hpp"

#include "core/training/untrain.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/storage/pending_flush.hpp"
#include "extension/triggers/table_counts.hpp"

namespace connotation::triggers {
namespace {

constexpr std::int64_t kExactRowCount = 16;

}  // namespace

bool RowUntrainer::try_untrain(const RowExample& example) {
  for_each_counted_label(example.lock.config()->settings(), example.labels,
                         [&](LabelId label) { ++removed_text_counts_[label]; });
  if (++row_count_ > kExactRowCount && !needs_exact_check_) {
    if (try_untrain_under_statement_snapshot(example)) {
      return true;
    }
    needs_exact_check_ = true;
  }
  return try_untrain_example(example);
}

bool RowUntrainer::try_untrain_under_statement_snapshot(const RowExample& example) {
  const storage::ModelLock& lock = example.lock;
  if (checked_config_ != lock.config()) {
    checked_config_ = storage::find_model_config(lock);
  }
  if (checked_config_ != lock.config()) {
    return false;
  }
  Classifier& classifier = cache::get_cached_model(lock.model_name()).classifier();
  ScoringState& state = backend::get_scoring_state();
  const TokenizedText tokens = lock.config()->tokenize(example.text, state);
  if (count_words(tokens) == 0) {
    return true;
  }
  const Totals& totals = classifier.totals();
  bool has_enough_texts = true;
  for_each_counted_label(lock.config()->settings(), example.labels, [&](LabelId label) {
    has_enough_texts &= totals.get_label(label).texts >= removed_text_counts_[label];
  });
  if (totals.pruned || !has_enough_texts ||
      !may_be_trained(classifier, tokens, example.labels, state)) {
    return false;
  }
  storage::stage_update(lock, {example.text, example.labels, -1},
                        storage::CountOrigin::table_change);
  return true;
}

}  // namespace connotation::triggers
