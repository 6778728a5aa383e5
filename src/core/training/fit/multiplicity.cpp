#include "core/training/fit/multiplicity.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/common/hash.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/ranges.hpp"

namespace connotation {
namespace {

// Equal multiplicities take one round, and the surplus shrinks geometrically if they differ.
constexpr int kMaxRounds = 12;
constexpr std::int64_t kMaxCopiesPerRound = std::numeric_limits<int>::max() / (kMaxRounds + 1);

std::int64_t get_count(SparseRow row, LabelId label) {
  SparseRowReader reader(row);
  while (reader.next() && reader.column() < label) {
  }
  return reader.column() == label ? reader.value() : 0;
}

}  // namespace

void MultiplicityEstimator::add_example(const TokenizedText& tokens, LabelId label) {
  FeatureTable& feature_table = classifier_.feature_table();
  const std::span<const Feature> features =
      classifier_.config().method().extract_features(tokens, state_.features);
  const std::span<const RowId> rows = feature_table.find_rows(features, state_.row_ids);
  Candidate candidate{example_count_++, {}};
  candidate.counter_indexes.reserve(features.size());
  bool has_surplus = true;
  for (std::size_t i = 0; i < features.size(); ++i) {
    check_interrupt_at(i);
    const SparseRow row = feature_table.rows().get(rows[i]);
    if (const std::int64_t count = get_count(row, label); count > 1) {
      const auto [entry, is_new] =
          counter_indexes_.try_emplace(hash_pair(features[i].key, label), counters_.size());
      if (is_new) {
        counters_.push_back({count});
      }
      candidate.counter_indexes.push_back(entry->second);
      has_surplus &= --counters_[entry->second].surplus > 0;
    } else {
      has_surplus &= row.empty();  // a pruned feature is no evidence either way
    }
  }
  if (has_surplus && !candidate.counter_indexes.empty()) {
    candidates_.push_back(std::move(candidate));
  }
}

// Candidates that share a feature get equal parts of its surplus. A text made only of frequent
// features would otherwise claim the copies of other texts.
void MultiplicityEstimator::subtract_copies(std::span<int> multiplicities) {
  for (const Candidate& candidate : candidates_) {
    check_interrupt();
    for (const std::uint32_t index : candidate.counter_indexes) {
      ++counters_[index].demand;
    }
  }
  for (Candidate& candidate : candidates_) {
    check_interrupt();
    candidate.copy_count = kMaxCopiesPerRound;
    for (const std::uint32_t index : candidate.counter_indexes) {
      const auto& [surplus, demand] = counters_[index];
      candidate.copy_count = std::clamp<std::int64_t>(surplus / demand, 1, candidate.copy_count);
    }
    multiplicities[candidate.example_index] += static_cast<int>(candidate.copy_count);
  }
  for (const Candidate& candidate : candidates_) {
    check_interrupt();
    for (const std::uint32_t index : candidate.counter_indexes) {
      counters_[index] = {counters_[index].surplus - candidate.copy_count};
    }
  }
}

std::vector<int> MultiplicityEstimator::estimate() && {
  std::vector<int> multiplicities(example_count_, 1);
  for (int round = 0; round < kMaxRounds; ++round) {
    std::erase_if(candidates_, [&](const Candidate& candidate) {
      return ranges::any_of(candidate.counter_indexes,
                            [&](std::uint32_t index) { return counters_[index].surplus <= 0; });
    });
    subtract_copies(multiplicities);
  }
  return multiplicities;
}

}  // namespace connotation
