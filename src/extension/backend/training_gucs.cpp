#include "extension/backend/training_gucs.hpp"

#include "core/training/bulk_counter.hpp"
#include "extension/pg/postgres.hpp"

namespace connotation::backend {
namespace {

constexpr int kDefaultTrainKilobytes = kDefaultCountingBytes / 1024;
constexpr int kMinTrainKilobytes = 1024;

constexpr int kDefaultFanIn = 32;
constexpr int kMinFanIn = 2;
constexpr int kMaxFanIn = 128;

int train_kilobytes = kDefaultTrainKilobytes;
int merge_fan_in = kDefaultFanIn;

}  // namespace

std::size_t get_train_memory_bytes() { return std::size_t{1024} * train_kilobytes; }

std::size_t get_merge_fan_in() { return merge_fan_in; }

void define_training_gucs() {
  DefineCustomIntVariable("connotation.train_memory",
                          "Sets the memory that a process uses to count training texts.",
                          "Further counts go to disk, which is slower but gives the same model.",
                          &train_kilobytes, kDefaultTrainKilobytes, kMinTrainKilobytes,
                          MAX_KILOBYTES, PGC_USERSET, GUC_UNIT_KB, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("connotation.merge_fan_in",
                          "Sets the number of segments of similar size that a commit merges.",
                          "A larger value writes less WAL, and leaves more segments to read.",
                          &merge_fan_in, kDefaultFanIn, kMinFanIn, kMaxFanIn, PGC_USERSET, 0,
                          nullptr, nullptr, nullptr);
}

}  // namespace connotation::backend
