// A naive Bayes model of other texts than the fit's, whose weights are one component of the fit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/classifier/classifier.hpp"
#include "core/common/float4.hpp"
#include "core/methods/bayes/weight_cache.hpp"

namespace connotation {

class AuxiliaryModel {
 public:
  // `totals` must have at least two trained labels.
  AuxiliaryModel(const ModelConfigPtr& config, EntryStream& counts, const Totals& totals,
                 std::size_t max_cache_bytes)
      : classifier_(config, counts, totals), weight_cache_(config->labels(), max_cache_bytes) {
    weight_cache_.update(totals);
  }

  [[nodiscard]] bool contains(std::uint64_t key) const {
    return classifier_.feature_table().index().probe(key) != kNoRow;
  }

  // Returns the weights of `key`, indexed by LabelId. They are valid until the next call.
  const Float4* get_weights(std::uint64_t key) {
    return weight_cache_.get_key_weights(key, classifier_.feature_table()).label_weights();
  }

 private:
  Classifier classifier_;
  WeightCache weight_cache_;
};

}  // namespace connotation
