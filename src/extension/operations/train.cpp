#include "extension/operations/train.hpp"

#include "core/training/untrain.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/cache/model_cache.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/pending_flush.hpp"

namespace connotation::operations {

std::size_t train_text(const storage::ModelLock& lock, std::string_view text,
                       const LabelList& labels, storage::CountOrigin origin) {
  const std::size_t word_count =
      count_words(lock.config()->tokenize(text, backend::get_scoring_state()));
  if (word_count > 0) {
    storage::stage_update(lock, {text, labels}, origin);
  }
  return word_count;
}

std::optional<std::size_t> untrain_text(const storage::ModelLock& lock, std::string_view text,
                                        const LabelList& labels, MissingFeaturePolicy policy,
                                        storage::CountOrigin origin) {
  ScoringState& state = backend::get_scoring_state();
  const TokenizedText tokens = lock.config()->tokenize(text, state);
  const std::size_t word_count = count_words(tokens);
  if (word_count == 0) {
    return 0;
  }
  if (!is_from_table(origin)) {  // a row's lock does the same
    storage::lock_text_for_untraining(lock, hash_words(tokens));
  }
  // Like a foreign key check, this must see other transactions' commits at every isolation level,
  // or counts that are already gone could be subtracted again.
  const std::optional<TrainingUpdate> update = [&] {
    const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::latest);
    return make_untrain_update(cache::get_cached_model(lock.model_name()).classifier(), text,
                               labels, state);
  }();
  if (!update || (policy == MissingFeaturePolicy::fail && !update->skipped_keys.empty())) {
    return std::nullopt;
  }
  storage::stage_update(lock, *update, origin);
  return word_count;
}

}  // namespace connotation::operations
