// Checks whether a model contains the counts of a text.
#pragma once

#include <optional>
#include <string_view>

#include "core/classifier/classifier.hpp"
#include "core/methods/scoring_state.hpp"
#include "core/text/token.hpp"
#include "core/training/example.hpp"

namespace connotation {

// Returns how many texts with exactly `labels` a model with `totals` can have been trained on.
std::int64_t count_removable_texts(const Totals& totals, const LabelList& labels);

// Returns false if a feature of `tokens` has no count for `labels` and cannot have been pruned.
// `tokens` must include a word.
bool may_be_trained(Classifier& classifier, const TokenizedText& tokens, const LabelList& labels,
                    ScoringState& state);

// Returns the update that untrains `text`, or std::nullopt if a count would become negative and
// pruning cannot have removed it. In a multi-label model, that includes the counts of the texts
// without a label, so a text cannot be untrained with only some of its labels.
std::optional<TrainingUpdate> make_untrain_update(Classifier& classifier, std::string_view text,
                                                  const LabelList& labels, ScoringState& state);

// The same, for a caller that already has the `tokens` of `text`.
std::optional<TrainingUpdate> make_untrain_update(Classifier& classifier, std::string_view text,
                                                  const TokenizedText& tokens,
                                                  const LabelList& labels, ScoringState& state);

}  // namespace connotation
