#include "core/training/fit/multi_label_student.hpp"

#include <cmath>
#include <memory>

#include "core/common/interrupt.hpp"
#include "core/format/feature_removal.hpp"
#include "core/methods/multi_label/fit_parameters.hpp"
#include "core/methods/multi_label/text_terms.hpp"

namespace connotation {

MultiLabelStudent::MultiLabelStudent(CountAccumulator& counts, std::size_t max_cache_bytes)
    : label_count_(counts.totals().labels.size()),
      counts_(*remove_features(counts.counts().drain(),
                               [](SparseRow row) { return get_total_count(row) < 2; })),
      term_cache_(label_count_) {
  feature_table_.add(*counts_.entries());
  term_cache_.set_memory_limit(max_cache_bytes);
  term_cache_.update(counts.totals());
}

const Float4* MultiLabelStudent::score(const TokenizedText& tokens) {
  scores_.assign(get_vector_count(label_count_), Float4{});
  const float scale = get_text_scale(
      term_cache_
          .add_text(extract_text_features(tokens, features_), tokens, feature_table_, scores_)
          .squared_multiplier_sum);
  for (Float4& lanes : scores_) {
    lanes *= scale;
  }
  return scores_.data();
}

EntryStreamPtr MultiLabelStudent::make_entries(float coefficient) {
  return make_callback_stream([this, coefficient, counts = std::shared_ptr(counts_.entries()),
                               weights = std::vector<float>(),
                               row = std::string()](FeatureEntry& output) mutable {
    while (const FeatureEntry* entry = counts->next()) {
      check_interrupt();
      weights.assign(label_count_, 0);
      term_cache_.decoder().add_weights(
          entry->row, coefficient, is_common_feature(entry->type, entry->text.size()), weights);
      SparseRowWriter writer(row);
      for (LabelId label = 0; label < label_count_; ++label) {
        writer.add(make_column(ColumnBlock::self_trained_weight, label),
                   std::lrint(weights[label] / kMultiLabelWeightUnit));
      }
      if (!row.empty()) {
        output = {.key = entry->key, .type = entry->type, .text = {}, .row = row};
        return true;
      }
    }
    return false;
  });
}

}  // namespace connotation
