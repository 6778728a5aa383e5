// The per-label totals and the flags of a model or a segment. Like rows, totals are additive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/format/codec.hpp"
#include "core/format/column_layout.hpp"

namespace connotation {

struct LabelTotals {
  std::int64_t texts = 0;
  std::int64_t tokens = 0;        // sum of the label's feature counts
  std::int64_t extra_weight = 0;  // sum of the extra sample weights of its texts

  void add(const LabelTotals& other);

  bool operator==(const LabelTotals&) const = default;
};

// What connotation_models and connotation_refresh need to know of a fit. Scoring does not use it,
// and a fit by 0.1.0 has none.
struct FitSummary {
  std::optional<std::int64_t> trained_text_count = {};  // the model's, at the time of the fit
  std::optional<double> validation_accuracy = {};       // micro-F1 in a multi-label model
  std::optional<std::int64_t> timestamp = {};           // a TimestampTz; not exported
  bool is_balanced = false;                             // whether class_weight was 'balanced'
  bool has_row_weights = false;                         // whether the rows' weights differed
  std::uint64_t unlabelled_text_count = 0;              // read for self-training

  bool operator==(const FitSummary&) const = default;
};

struct Totals {
  std::vector<LabelTotals> labels;
  std::optional<LabelTotals> all_texts;  // of kAllTextsLabel; only a multi-label model has it
  std::vector<double> fit_parameters;    // empty unless there are fitted weights
  std::string embedding_set_name;        // empty unless the fitted weights include embeddings
  FitSummary fit_summary;
  bool pruned = false;
  bool has_starter = false;

  // Whether there are counts that the first pruning did not see. If a pruned model has none, each
  // feature has either all its counts or none; otherwise training may have added it back in part.
  bool has_unpruned_counts = false;

  Totals() = default;
  explicit Totals(std::size_t label_count) : labels(label_count) {}

  // `other` may have fewer labels. Throws if it has more, or if both have fitted weights.
  void add(const Totals& other);

  // These copy or reset the members that a fit sets.
  void copy_fit(const Totals& other);
  void clear_fit() { copy_fit(Totals()); }

  // `label` may be kAllTextsLabel. The second overload then creates `all_texts`.
  [[nodiscard]] LabelTotals get_label(LabelId label) const;
  LabelTotals& get_label(LabelId label);

  // Calls visit(label, label_totals) for each label, and then for kAllTextsLabel if it has totals.
  template <typename Visit>
  void for_each_label(Visit&& visit) {
    for (LabelId label = 0; label < labels.size(); ++label) {
      visit(label, labels[label]);
    }
    if (all_texts) {
      visit(kAllTextsLabel, *all_texts);
    }
  }

  // Whether all label totals are zero.
  [[nodiscard]] bool is_zero() const;

  [[nodiscard]] bool is_fitted() const { return !fit_parameters.empty(); }
  [[nodiscard]] bool is_trained(std::size_t label) const { return labels[label].texts > 0; }
  [[nodiscard]] std::size_t count_trained_labels() const;
  [[nodiscard]] std::int64_t texts() const;
  [[nodiscard]] bool empty() const { return texts() == 0 && !is_fitted(); }

  void write(std::string& out) const;
  static Totals read(ByteReader& reader);
};

}  // namespace connotation
