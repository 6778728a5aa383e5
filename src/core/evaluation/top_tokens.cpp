#include "core/evaluation/top_tokens.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/common/interrupt.hpp"

namespace connotation {
namespace {

// Excludes subwords, lengths and boundary bigrams, which mean little to a reader.
bool is_human_readable(const FeatureEntry& entry) {
  return !is_subword(entry.type) && entry.type != FeatureType::length &&
         !entry.text.starts_with(' ') && !entry.text.ends_with(' ');
}

}  // namespace

std::vector<TopToken> find_top_tokens(Classifier& classifier, EntryStream& entries, LabelId label,
                                      std::size_t max_count) {
  std::vector<TopToken> top;  // a heap with the lowest-ranked token in front
  if (!classifier.ready() || max_count == 0) {
    return top;
  }
  // The minimum count grows with the label's size, because spurious correlations multiply.
  const auto text_count = static_cast<double>(classifier.totals().labels[label].texts);
  const double min_count = std::clamp(std::floor(std::sqrt(text_count) / 4), 1.0, 50.0);

  std::size_t comparison_count = 0;
  const auto ranks_higher = [&](const TopToken& a, const TopToken& b) {
    check_interrupt_at(comparison_count++);
    return std::tie(b.weight, b.count, a.token, a.type) <
           std::tie(a.weight, a.count, b.token, b.type);
  };
  std::vector<double> counts(classifier.totals().labels.size());
  std::vector<double> weights(counts.size());
  while (const FeatureEntry* entry = entries.next()) {
    unpack_counts(entry->row, counts);
    if (counts[label] < min_count || !is_human_readable(*entry)) {
      continue;
    }
    classifier.scorer().compute_weights(entry->row, weights);
    if (weights[label] > 0) {
      top.push_back({std::string(entry->text), entry->type, counts[label], weights[label]});
      std::push_heap(top.begin(), top.end(), ranks_higher);
    }
    if (top.size() > max_count) {
      std::pop_heap(top.begin(), top.end(), ranks_higher);
      top.pop_back();
    }
  }
  std::sort_heap(top.begin(), top.end(), ranks_higher);
  return top;
}

}  // namespace connotation
