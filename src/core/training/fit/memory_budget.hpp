// Divides the memory limit of a fit among its data structures.
#pragma once

#include <algorithm>
#include <cstddef>

namespace connotation {

inline constexpr std::size_t kDefaultFitMemoryBytes = std::size_t{2} << 30;

// The shares sum to 25/32. The rest covers reallocation, the held-out counts and the result. The
// model's counts and the embedding set are not included.
struct FitMemoryBudget {
  explicit FitMemoryBudget(std::size_t total_bytes)
      : dataset_bytes(std::min(total_bytes / 4, kMaxDatasetBytes)),
        vocabulary_bytes(total_bytes / 16 * 3),
        validation_bytes(total_bytes / 16 * 3),
        weight_cache_bytes(total_bytes / 16),
        embedded_text_bytes(total_bytes / 32),
        unlabelled_bytes(total_bytes / 16),
        embedding_row_bytes(total_bytes / 4) {}

  // SparseDataset indexes its elements with 32 bits.
  static constexpr std::size_t kMaxDatasetBytes = std::size_t{8} << 30;

  std::size_t dataset_bytes;        // beyond it, the SVM is trained on a sample of the examples
  std::size_t vocabulary_bytes;     // beyond it, the rarest features get no SVM weights
  std::size_t validation_bytes;     // beyond it, fewer held-out examples are scored
  std::size_t weight_cache_bytes;   // beyond it, naive Bayes weights are recomputed
  std::size_t embedded_text_bytes;  // beyond it, the embedding head is trained on a sample
  std::size_t unlabelled_bytes;     // beyond it, fewer unlabelled texts are sampled

  // Part of the result, which is built after the validation sets are freed. Beyond it, the fit
  // fails.
  std::size_t embedding_row_bytes;
};

}  // namespace connotation
