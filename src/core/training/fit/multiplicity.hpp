// Estimates how many times a model was trained on each example of a fit. Validation must subtract
// every copy of a held-out text, or it would score the text with its own counts.
//
// The model stores no texts, so this is inferred from the surplus: the model's counts minus one
// copy of each example. An example whose features all have a surplus has further copies. Those are
// subtracted in turn, until no such example remains.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <tsl/robin_map.h>

#include "core/classifier/classifier.hpp"
#include "core/common/huge_page_allocator.hpp"

namespace connotation {

class MultiplicityEstimator {
 public:
  // `classifier` must be fully loaded, and have the counts of every example.
  explicit MultiplicityEstimator(Classifier& classifier) : classifier_(classifier) {}

  void add_example(const TokenizedText& tokens, LabelId label);

  // Returns the multiplicity of each example, at least 1, in the order of add_example(). The
  // values do not depend on that order.
  std::vector<int> estimate() &&;

 private:
  // The state of one feature under one label.
  struct Counter {
    std::int64_t surplus;
    std::int64_t demand = 0;  // occurrences in the remaining candidates
  };

  // An example that may have further copies.
  struct Candidate {
    std::size_t example_index;
    std::vector<std::uint32_t> counter_indexes;  // one per occurrence of a feature
    std::int64_t copy_count = 0;                 // to subtract in the current round
  };

  void subtract_copies(std::span<int> multiplicities);

  Classifier& classifier_;
  ScoringState state_;
  std::size_t example_count_ = 0;
  tsl::robin_map<std::uint64_t, std::uint32_t> counter_indexes_;  // by hash of key and label
  HugePageVector<Counter> counters_;
  std::vector<Candidate> candidates_;
};

}  // namespace connotation
