#include "extension/triggers/replaced_predictions.hpp"

#include <atomic>
#include <cstddef>

#include "extension/pg/shared_area.hpp"

namespace connotation::triggers {
namespace {

using PredictionSlot = std::atomic<std::uint64_t>;
static_assert(PredictionSlot::is_always_lock_free);

constexpr std::size_t kPredictionSlotCount = std::size_t{1} << 15;

// Returns null without shared memory.
PredictionSlot* find_prediction_slot(std::uint64_t hash) {
  static const pg::SharedArea* const area = pg::SharedArea::attach(
      "connotation predictions 1", kPredictionSlotCount * sizeof(PredictionSlot));
  return area != nullptr ? static_cast<PredictionSlot*>(area->root()) + hash % kPredictionSlotCount
                         : nullptr;
}

}  // namespace

void record_replaced_prediction(std::uint64_t hash) {
  if (PredictionSlot* const slot = find_prediction_slot(hash)) {
    slot->store(hash, std::memory_order_relaxed);
  }
}

bool is_replaced_prediction(std::uint64_t hash) {
  const PredictionSlot* const slot = find_prediction_slot(hash);
  return slot != nullptr && slot->load(std::memory_order_relaxed) == hash;
}

}  // namespace connotation::triggers
