// Returns the (label, probability) rows of connotation_predict.
#pragma once

#include <span>
#include <vector>

#include "core/classifier/model_config.hpp"
#include "core/model/prediction.hpp"
#include "extension/pg/fmgr.hpp"

namespace connotation::api {

// Call-site state. Forming a tuple for each of many labels costs more than classifying the text, so
// this keeps the tuples and overwrites only their probabilities.
class PredictionRows {
 public:
  PredictionRows();

  void return_rows(const pg::FunctionArgs& args, const ModelConfigPtr& config,
                   std::span<const RankedLabel> ranking);

 private:
  MemoryContext tuple_context_;
  ModelConfigPtr config_;
  std::vector<HeapTuple> tuples_;  // indexed by LabelId; null until first use
};

}  // namespace connotation::api
