#include "extension/triggers/trigger_data.hpp"

namespace connotation::triggers {

void throw_invalid_trigger_call() {
  throw Error(ErrorCode::invalid_argument, "invalid use of a connotation trigger function",
              "Install the trigger with connotation_auto_label or connotation_auto_train.");
}

TriggerData& get_trigger_data(const pg::FunctionArgs& args) {
  if (!CALLED_AS_TRIGGER(args.info())) {
    throw_invalid_trigger_call();
  }
  auto& event = *reinterpret_cast<TriggerData*>(args.info()->context);
  if (event.tg_trigger->tgnargs < 3) {
    throw_invalid_trigger_call();
  }
  return event;
}

}  // namespace connotation::triggers
