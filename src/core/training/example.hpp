// Labelled texts, and the updates that they make to a model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "core/classifier/settings.hpp"
#include "core/model/label_list.hpp"
#include "core/text/token.hpp"

namespace connotation {

struct Example {
  std::string_view text;
  LabelList labels;
  double weight = 1;  // only a fit reads it

  // For a single-label model.
  [[nodiscard]] LabelId label() const { return labels.get_single(); }
};

struct TrainingUpdate {
  std::string_view text;
  LabelList labels;
  int count_delta = 1;  // +1 to train, -1 to untrain

  // Feature keys that are not decremented because pruning removed their counts. A key appears once
  // per skipped occurrence.
  std::vector<std::uint64_t> skipped_keys = {};
};

// An ExampleSource can be called any number of times, and visits the same examples in the same
// order.
using ExampleVisitor = std::function<void(const Example&)>;
using ExampleSource = std::function<void(const ExampleVisitor&)>;

// Calls `visit` for each label under which a text with `labels` is counted, in ascending order.
template <typename Visit>
void for_each_counted_label(const Settings& settings, const LabelList& labels, Visit&& visit) {
  for (const LabelId label : labels) {
    visit(label);
  }
  if (settings.multi_label) {
    visit(kAllTextsLabel);
  }
}

std::size_t count_words(const TokenizedText& tokens);

// Hashes the sequence of words, ignoring punctuation.
std::uint64_t hash_words(const TokenizedText& tokens);

}  // namespace connotation
