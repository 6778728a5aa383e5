#include "extension/backend/progress_reporter.hpp"

#include <climits>

#include "extension/pg/error_boundary.hpp"

namespace connotation::backend {
namespace {

constexpr int kDefaultIntervalMilliseconds = 5000;
constexpr std::int64_t kTextsPerClockRead = 100;

int interval_milliseconds = kDefaultIntervalMilliseconds;

}  // namespace

void ProgressReporter::report_step(const std::string& description) {
  const auto now = std::chrono::steady_clock::now();
  if (interval_milliseconds > 0 &&
      now - last_report_ >= std::chrono::milliseconds(interval_milliseconds)) {
    last_report_ = now;
    const std::string worker =
        IsParallelWorker() ? " by worker " + std::to_string(ParallelWorkerNumber + 1) : "";
    pg::report_message(NOTICE, ERRCODE_SUCCESSFUL_COMPLETION, description + worker);
  }
}

void ProgressReporter::count_text(const char* participle) {
  if (++text_count_ % kTextsPerClockRead == 0) {
    report_step(std::to_string(text_count_) + " texts " + participle);
  }
}

void define_progress_interval_guc() {
  DefineCustomIntVariable("connotation.progress_interval",
                          "Sets the minimum time between the progress notices of a long call.",
                          "Zero turns them off.", &interval_milliseconds,
                          kDefaultIntervalMilliseconds, 0, INT_MAX, PGC_USERSET, GUC_UNIT_MS,
                          nullptr, nullptr, nullptr);
}

}  // namespace connotation::backend
