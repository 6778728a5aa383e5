// A model's labels. Stored counts refer to labels by index, so any change but an append needs a
// LabelMapping.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/format/column_layout.hpp"

namespace connotation {

// The two ends of a sentiment scale.
struct PolarLabels {
  LabelId positive;
  LabelId negative;

  bool operator==(const PolarLabels&) const = default;
};

// Throws if `name` is too long for a label.
void check_label_size(std::string_view name);

// Whether `text` is a common name for a label column, which suggests a file's header row.
bool is_usual_column_name(std::string_view text);

class LabelSet {
 public:
  // The default labels: +, -, 0 and u.
  LabelSet();

  // Throws unless `names` has at least two distinct labels.
  explicit LabelSet(std::span<const std::string> names);

  // Takes the names() of another set. They are neither trimmed nor merged, so their indexes do not
  // depend on the version of ICU. Throws if there are too few or too many, or if one is empty, too
  // long or repeated.
  static LabelSet from_stored(std::span<const std::string> names);

  // Returns a set to append to.
  static LabelSet make_empty() { return LabelSet(Empty{}); }

  // Skips names that are blank or that equal an existing label after normalize_name().
  void append(std::span<const std::string> names);

  // Returns a copy without labels that are aliases of an earlier one, such as "positive" after "+",
  // which would split the texts of one class. The first `fixed_count` labels are always kept.
  // Throws if fewer than two remain.
  [[nodiscard]] LabelSet remove_aliases(std::size_t fixed_count = 0) const;

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::size_t size() const { return names_.size(); }

  // Looks up `text`, ignoring case and surrounding whitespace and resolving aliases.
  [[nodiscard]] std::optional<LabelId> find(std::string_view text) const;

  // Like find(), but returns std::nullopt only for blank `text` and throws for an unknown label. If
  // `example_text` is itself a label, the hint says that the two are swapped.
  [[nodiscard]] std::optional<LabelId> parse(std::string_view text,
                                             std::string_view example_text = {}) const;

  // Like parse(), for a label that is about to be changed: the hint does not suggest adding it.
  [[nodiscard]] std::optional<LabelId> parse_existing(std::string_view text) const;

  // The named poles or, without any, the labels with a usual spelling such as "+", "positive" or
  // "pos".
  [[nodiscard]] std::optional<LabelId> positive() const;
  [[nodiscard]] std::optional<LabelId> negative() const;
  [[nodiscard]] std::optional<LabelId> neutral() const;

  // Returns std::nullopt unless there are both a positive and a negative label.
  [[nodiscard]] std::optional<PolarLabels> find_poles() const;

  [[nodiscard]] const std::optional<PolarLabels>& named_poles() const { return named_poles_; }

  // Throws unless `poles` are two different labels.
  void set_named_poles(PolarLabels poles);

  // Set by renaming the neutral label to a name that does not imply that role.
  [[nodiscard]] const std::optional<LabelId>& named_neutral() const { return named_neutral_; }
  void set_named_neutral(LabelId label);

  bool operator==(const LabelSet& other) const {
    return names_ == other.names_ && named_poles_ == other.named_poles_ &&
           named_neutral_ == other.named_neutral_;
  }

 private:
  struct Empty {};
  explicit LabelSet(Empty /*tag*/) {}

  [[noreturn]] void throw_unknown_label(std::string_view text, const char* hint) const;

  [[nodiscard]] std::optional<LabelId> find_first(
      std::initializer_list<std::string_view> names) const;
  [[nodiscard]] std::optional<LabelId> find_exact(std::string_view text) const;
  [[nodiscard]] std::optional<LabelId> find_by_alias(std::string_view folded) const;

  std::vector<std::string> names_;
  std::map<std::string, LabelId, std::less<>> ids_by_name_;  // both declared and normalized names
  std::optional<PolarLabels> named_poles_;
  std::optional<LabelId> named_neutral_;
};

}  // namespace connotation
