#include "core/training/trained_texts.hpp"

#include <span>
#include <string>
#include <utility>

#include "core/common/interrupt.hpp"
#include "core/common/ranges.hpp"
#include "core/format/sparse_row.hpp"
#include "core/training/untrain.hpp"

namespace connotation {

TrainedTextMatcher::TrainedTextMatcher(const ModelConfigPtr& config, EntryStream& entries,
                                       Totals totals)
    : remainder_(config, entries, totals), matches_(config) {
  totals.pruned = false;  // or a missing feature would match any text
  remainder_.set_totals(std::move(totals));
}

bool TrainedTextMatcher::try_match(std::string_view text, const LabelList& labels,
                                   ScoringState& state) {
  const TokenizedText tokens = remainder_.config().tokenize(text, state);
  bool has_unmatched_text = true;
  std::string occurrence;
  SparseRowWriter writer(occurrence);
  for_each_counted_label(remainder_.config().settings(), labels, [&](LabelId label) {
    has_unmatched_text &=
        matches_.totals().get_label(label).texts < remainder_.totals().get_label(label).texts;
    writer.add(make_column(ColumnBlock::count, label), 1);
  });
  if (!has_unmatched_text || count_words(tokens) == 0 ||
      !make_untrain_update(remainder_, text, tokens, labels, state)) {
    return false;
  }
  FeatureTable& table = remainder_.feature_table();
  const std::span<const Feature> features = matches_.add({text, labels}, tokens, state).features;
  for_each_index(features.size(),
                 [&](std::size_t i) { table.add(features[i].key, occurrence, -1); });
  has_exhausted_feature_ = has_exhausted_feature_ ||
                           ranges::any_of(table.find_rows(features, state.row_ids), [&](RowId row) {
                             return get_total_count(table.rows().get(row)) == 0;
                           });
  remainder_.reclaim_dead_rows();
  return true;
}

}  // namespace connotation
