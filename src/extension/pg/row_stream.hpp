// Set-returning functions in value-per-call mode. In a select list they return each row as soon as
// it is produced, so LIMIT stops them early and nothing is stored.
#pragma once

#include <initializer_list>

#include "extension/pg/fmgr.hpp"

namespace connotation::pg {

// One call of such a function.
class RowStream {
 public:
  explicit RowStream(const FunctionArgs& args);

  // Returns the state of the set, which is default-constructed on the first call and destroyed when
  // the set ends or is abandoned. It can refer to the active snapshot, which is the executor's.
  template <typename State>
  State& get_state() {
    if (context_->user_fctx == nullptr) {
      context_->user_fctx = make_in_context<State>(context_->multi_call_memory_ctx);
    }
    return *static_cast<State*>(context_->user_fctx);
  }

  // The function must return the result of one of these.
  Value return_row(std::initializer_list<Value> row);
  Value return_end();

 private:
  FunctionCallInfo info_;
  FuncCallContext* context_ = nullptr;
};

}  // namespace connotation::pg
