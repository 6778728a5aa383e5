// The student of multi-label self-training: the weights from the counts of pseudo-labelled texts.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "core/format/sorted_run.hpp"
#include "core/methods/multi_label/term_cache.hpp"
#include "core/training/count_accumulator.hpp"

namespace connotation {

class MultiLabelStudent {
 public:
  // Drains `counts`. Features that were counted once are dropped.
  MultiLabelStudent(CountAccumulator& counts, std::size_t max_cache_bytes);

  // Returns a score without bias for each LabelId. The result is valid until the next call.
  const Float4* score(const TokenizedText& tokens);

  // Returns the weights times `coefficient`, as redacted entries. This object must outlive the
  // stream.
  EntryStreamPtr make_entries(float coefficient);

 private:
  std::size_t label_count_;
  SortedRun counts_;
  FeatureTable feature_table_;
  TermCache term_cache_;
  FeatureBuffer features_;
  std::vector<Float4> scores_;
};

}  // namespace connotation
