#include "extension/api/prediction_rows.hpp"

#include <cstring>

namespace connotation::api {

PredictionRows::PredictionRows()
    : tuple_context_(pg::call([] {
        return AllocSetContextCreate(CurrentMemoryContext, "connotation_predict",
                                     ALLOCSET_SMALL_SIZES);
      })) {}

void PredictionRows::return_rows(const pg::FunctionArgs& args, const ModelConfigPtr& config,
                                 std::span<const RankedLabel> ranking) {
  pg::ResultSet rows(args);
  if (ranking.empty()) {
    return;
  }
  // Adding the first row in the usual way checks the declared column types.
  const std::vector<std::string>& names = config->labels().names();
  rows.add({names[ranking.front().label], ranking.front().probability});
  const std::span<const RankedLabel> other_rows = ranking.subspan(1);
  if (other_rows.empty()) {
    return;
  }
  if (config_ != config) {
    tuples_.assign(names.size(), nullptr);
    MemoryContextReset(tuple_context_);
    config_ = config;
  }
  const auto* result = reinterpret_cast<ReturnSetInfo*>(args.info()->resultinfo);
  for (const RankedLabel& entry : other_rows) {
    if (tuples_[entry.label] == nullptr) {
      const pg::MemoryContextScope context_scope(tuple_context_);
      pg::DatumArrays columns({names[entry.label], entry.probability});
      tuples_[entry.label] = pg::call([&] {
        return heap_form_tuple(result->setDesc, columns.values.data(), columns.nulls.data());
      });
    }
  }
  pg::call([&] {
    for (const RankedLabel& entry : other_rows) {
      // The last column ends the tuple.
      HeapTuple const tuple = tuples_[entry.label];
      std::memcpy(reinterpret_cast<char*>(tuple->t_data) + tuple->t_len - sizeof(double),
                  &entry.probability, sizeof(double));
      tuplestore_puttuple(result->setResult, tuple);
    }
  });
}

}  // namespace connotation::api
