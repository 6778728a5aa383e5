// The support functions of two aggregates: connotation_tally, which counts texts into an export,
// and connotation_count, which counts them for connotation_train_from; see partial_counts.hpp.
//
// Their states are additive, so they run in parallel workers. They change no model,
// because the planner can omit an aggregate whose result is unused.
#include "core/common/message_format.hpp"
#include "core/training/bulk_counter.hpp"
#include "extension/api/arguments.hpp"
#include "extension/backend/free_memory.hpp"
#include "extension/backend/progress_reporter.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/backend/spill_file.hpp"
#include "extension/operations/partial_counts.hpp"

namespace connotation::api {
namespace {

struct TallyState {
  explicit TallyState(const ModelConfigPtr& config)
      : counter(config, backend::make_spill_policy()) {}

  BulkCounter counter;
  std::string model_name;
  backend::ProgressReporter progress;
};

TallyState* get_state_argument(const pg::FunctionArgs& args, int index) {
  return reinterpret_cast<TallyState*>(DatumGetPointer(args.get_datum(index).value_or(0)));
}

TallyState* make_state(const pg::FunctionArgs& args, const ModelConfigPtr& config) {
  MemoryContext context = nullptr;
  if (AggCheckCallContext(args.info(), &context) == 0) {
    throw Error(ErrorCode::internal,
                "support function of connotation_tally called in non-aggregate context");
  }
  backend::schedule_spill_cleanup();
  return pg::make_in_context<TallyState>(context, config);
}

// Whether a function that both serializes and finalizes a state is called for the latter.
bool is_final_call(const pg::FunctionArgs& args) {
  return AggCheckCallContext(args.info(), nullptr) == AGG_CONTEXT_AGGREGATE &&
         !DO_AGGSPLIT_SKIPFINAL(reinterpret_cast<AggState*>(args.info()->context)->aggsplit);
}

pg::Value return_state(const TallyState* state) {
  return state != nullptr ? pg::Value::from_datum(PointerGetDatum(state)) : pg::Value();
}

}  // namespace

SQL_FUNCTION(connotation_tally_step_0_2) {
  const operations::Model model = open_model_argument(args, 3, AccessLevel::train);
  TallyState* state = get_state_argument(args, 0);
  if (state == nullptr) {
    state = make_state(args, model.get_config());
    state->model_name = model.name();
  } else if (state->model_name != model.name()) {
    throw Error(ErrorCode::invalid_argument,
                "cannot tally for both " + quote_value(state->model_name) + " and " +
                    quote_value(model.name()),
                "Group the rows by model.");
  }
  if (const auto example = get_example_arguments(args, 1, state->counter.config().settings())) {
    state->counter.add(example->text, example->labels, backend::get_scoring_state());
    state->progress.count_text("counted");
    backend::record_counted_bytes(example->text.size());
  }
  return return_state(state);
}

SQL_FUNCTION(connotation_tally_combine_0_2) {
  TallyState* const sum = get_state_argument(args, 0);
  TallyState* const addend = get_state_argument(args, 1);
  if (addend != nullptr) {
    backend::record_counted_bytes(addend->counter.get_memory_bytes());
  }
  if (sum == nullptr || addend == nullptr) {
    return return_state(sum != nullptr ? sum : addend);
  }
  if (sum->counter.config().settings() != addend->counter.config().settings()) {
    throw Error(ErrorCode::invalid_argument, "cannot tally for several models",
                "Group the rows by model.");
  }
  sum->counter.add(addend->counter);
  return return_state(sum);
}

// Also the final function of connotation_tally.
SQL_FUNCTION(connotation_tally_serialize_0_2) {
  BulkCounter& counter = get_state_argument(args, 0)->counter;
  pg::ByteaBuilder bytes;
  write_export(counter.config().settings(), counter.totals(), *counter.entries(), std::ref(bytes));
  return bytes.value();
}

SQL_FUNCTION(connotation_tally_deserialize_0_2) {
  const ExportReader counts(pg::require_argument(args.get_bytes(0), "state"));
  TallyState* const state = make_state(args, std::make_shared<ModelConfig>(counts.settings()));
  state->counter.add(counts.totals(), *counts.entries());
  return return_state(state);
}

// Also the final function of connotation_count.
SQL_FUNCTION(connotation_count_serialize) {
  pg::ByteaBuilder bytes;
  BulkCounter& counter = get_state_argument(args, 0)->counter;
  if (!is_final_call(args) || !operations::CounterReceiver::try_send(counter)) {
    operations::write_partial_counts(counter, std::ref(bytes));
  }
  return bytes.value();
}

SQL_FUNCTION(connotation_count_deserialize) {
  auto [runs, remainder] =
      operations::read_partial_counts(pg::require_argument(args.get_bytes(0), "state"));
  TallyState* const state = make_state(args, std::make_shared<ModelConfig>(remainder.settings()));
  state->counter.add(remainder.totals(), *remainder.entries(), std::move(runs));
  return return_state(state);
}

}  // namespace connotation::api
