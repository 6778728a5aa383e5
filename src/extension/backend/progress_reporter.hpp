// Rate-limited NOTICEs about the progress of a long operation.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace connotation::backend {

class ProgressReporter {
 public:
  // Reports `description`, unless the previous notice or the construction was too recent.
  void report_step(const std::string& description);

  // Counts one text and periodically reports the total, as in "5000 texts read".
  void count_text(const char* participle);

 private:
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
  std::int64_t text_count_ = 0;
};

void define_progress_interval_guc();

}  // namespace connotation::backend
