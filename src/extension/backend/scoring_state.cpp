#include "extension/backend/scoring_state.hpp"

#include "extension/backend/free_memory.hpp"
#include "extension/backend/transaction_end.hpp"

namespace connotation::backend {
namespace {

constexpr std::size_t kLargeTextBytes = 32 << 10;

void release_large_buffers(XactEvent event, void* /*argument*/) {
  if (has_transaction_ended(event) && get_scoring_state().tokens.max_text_bytes > kLargeTextBytes) {
    get_scoring_state() = ScoringState();
    release_free_memory();
  }
}

}  // namespace

void register_scoring_state_callback() {
  get_scoring_state();  // allocated now, because the callback must not throw
  RegisterXactCallback(release_large_buffers, nullptr);
}

}  // namespace connotation::backend
